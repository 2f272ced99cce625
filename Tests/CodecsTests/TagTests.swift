import Model
import Platform
import Testing

@testable import Codecs

struct TagTests {
    @Test(arguments: [2, 3, 4] as [UInt8])
    func id3TextInEachEncoding(version: UInt8) throws {
        let bodies: [Bytes] = [
            Bytes([0, 0xE9, 0, 0x62]), "\u{1}" + Make.utf16("\u{FEFF}é\0\u{FEFF}b\0"),
            Bytes([2, 0, 0xE9, 0, 0, 0, 0x62]), "\u{3}é\0b", "\0é\0b",
        ]
        for body in bodies {
            let tag = Make.id3([Make.frame(version == 2 ? "TP1" : "TPE1", body, version: version)], version: version)
            #expect(try lines(tag + Make.audio) == ["Artist: é", "Artist: b"])
        }
    }

    @Test func id3FramesOfEachKind() throws {
        let frames: [(Bytes, Bytes)] = [
            ("TXXX", "\0MusicBrainz Album Id\0abc"), ("UFID", "http://musicbrainz.org\0def"), ("TRCK", "\003/12"),
            ("TYER", "\01999"), ("TDAT", "\00302"), ("COMM", "\0engnote\0Fine"), ("TIT2", "\0a\nb"),
        ]
        let tag = Make.id3(frames.map { Make.frame($0, $1, version: 3) }, version: 3)
        #expect(
            try lines(tag + Make.audio) == [
                "Title: a b", "Track: 3", "Date: 1999-02-03", "Comment: Fine", "MUSICBRAINZ_TRACKID: def",
                "MUSICBRAINZ_ALBUMID: abc",
            ])
    }

    @Test func aNewerFrameReplacesTheOlder() throws {
        let tag = Make.id3([Make.frame("TORY", "\01980"), Make.frame("TDOR", "\01980-05")])
        #expect(try lines(tag + Make.audio) == ["OriginalDate: 1980-05"])
    }

    @Test func theStatedLengthSurvivesJunkAfterTheSummary() throws {
        let summary = (Make.audio.first(36) + "Xing\(Make.big(1))\(Make.big(1000))" + Make.zeros(384)).first(384)
        #expect(try metadata(summary + "junk" + Make.audio).duration == .milliseconds(24000))
    }

    @Test func genres() {
        #expect(ID3Genres.genres(in: "17") == ["Rock"])
        #expect(ID3Genres.genres(in: "(3)Dance") == ["Dance", "Dance"])
        #expect(ID3Genres.genres(in: "(17)(RX)((x)") == ["Rock", "Remix", "(x)"])
        #expect(ID3Genres.genres(in: "Folk, World, & Country") == ["Folk, World, & Country"])
        #expect(ID3Genres.genres(in: "1980") == ["1980"])
    }

    @Test func unsynchronisation() throws {
        let body = "\u{1}" + Make.utf16("\u{FEFF}ÿes")
        let whole = Make.id3([Make.unsynchronised(Make.frame("TIT2", body, version: 3))], version: 3, flags: 0x80)
        let single = Make.id3([Make.frame("TIT2", Make.syncSafe(body.count) + Make.unsynchronised(body), flags: 3)])
        for tag in [whole, single] { #expect(try lines(tag + Make.audio) == ["Title: ÿes"]) }
    }

    @Test func plainSizesInVersion4() throws {
        let long = String(repeating: "x", count: 300)
        let tag = Make.id3([Make.frame("TIT2", "\0\(long)", version: 3), Make.frame("TALB", "\0Next")])
        #expect(try lines(tag + Make.audio) == ["Title: \(long)", "Album: Next"])
    }

    @Test func tagsAtTheEnd() throws {
        let ape = Make.ape([("Title", "Ape"), ("ARTIST", "a\0b")])
        let id3 = Make.id3([Make.frame("TIT2", "\0New")], flags: 0x10)
        #expect(
            try lines(Make.audio + Make.id3v1) == [
                "Artist: Band", "Title: Old", "Track: 5", "Date: 1990", "Genre: Rock",
            ])
        #expect(
            try lines(Make.audio + ape + Make.id3v1) == [
                "Title: Ape", "Artist: a", "Artist: b", "Track: 5", "Date: 1990", "Genre: Rock",
            ])
        #expect(try lines(Make.audio + ape + id3) == ["Title: New", "Artist: a", "Artist: b"])
    }

    @Test func id3v1CompletesOtherTagsButNotWithItsDefaultGenre() throws {
        let tag = Make.id3([Make.frame("TIT2", "\0New")])
        let blues = Make.id3v1.droppingLast(1) + "\0"
        #expect(try lines(tag + Make.audio + blues) == ["Title: New", "Artist: Band", "Track: 5", "Date: 1990"])
        #expect(try lines(Make.audio + blues).last == "Genre: Blues")
    }

    @Test func aValueThatIsThereTwiceCountsOnce() throws {
        let file = Make.flac(["TRACK=3", "TRACKNUMBER=03/12", "ARTIST=a", "ARTIST=b", "Artist=a", "ALBUM=a"])
        #expect(try lines(file) == ["Track: 3", "Artist: a", "Artist: b", "Album: a"])
        #expect(try lines(Make.id3([Make.frame("TCON", "\0(3)Dance")]) + Make.audio) == ["Genre: Dance"])
    }

    @Test func joinedIDsAreSplitAndNamesAreNot() throws {
        let ids = ["1", "2"].map { String(repeating: $0, count: 36) }
        let frames = [
            Make.frame("TPE1", "\0AC/DC"), Make.frame("TXXX", "\0MusicBrainz Artist Id\0\(ids[0])/\(ids[1])"),
        ]
        #expect(
            try lines(Make.id3(frames) + Make.audio) == ["Artist: AC/DC"] + ids.map { "MUSICBRAINZ_ARTISTID: \($0)" })
    }

    @Test func questionMarksGiveWayToTheTrueText() throws {
        let tag = Make.id3([Make.frame("TIT2", "\0?? ?"), Make.frame("TALB", "\0?")])
        #expect(try lines(tag + Make.audio + Make.ape([("Title", "小河 边")])) == ["Album: ?", "Title: 小河 边"])

        let wave = try Studio(
            "ffmpeg -v error -f lavfi -i sine=d=0.1 -metadata 'title=Bj?rk' -metadata album=Post a.wav"
        ).read("a.wav")
        let chunk = Make.id3([Make.frame("TIT2", "\u{3}Björk")])
        #expect(try lines(wave + "id3 " + Make.little(chunk.count) + chunk) == ["Title: Björk", "Album: Post"])
    }

    @Test func vorbisComments() throws {
        let file = Make.flac(["artist=b", "junk", "ARTIST=a=c", "DiscNumber=02", "ALBUM ARTIST=x", "Cuesheet=1\n2"])
        #expect(try lines(file) == ["Artist: b", "Artist: a=c", "Disc: 2", "AlbumArtist: x"])
        #expect(try metadata(file).cueSheet == "1\n2")
        #expect(try metadata(file).duration == .milliseconds(1500))
        #expect(try lines(Make.flac(["ALBUM ARTIST=x", "ALBUMARTIST=x"])) == ["AlbumArtist: x"])
    }

    @Test func commentsAndFrontCover() throws {
        let frames = [
            Make.frame("APIC", "\0image/png\0\u{4}\0back"), Make.frame("TXXX", "\0Key\0v"),
            Make.frame("APIC", "\u{1}jpg\0\u{3}" + Make.utf16("\u{FEFF}a\0") + Make.jpeg),
        ]
        for content in [
            Make.id3(frames) + Make.audio, Make.flac(["Key=v"], pictures: [(4, "back"), (3, Make.jpeg)]),
            Make.audio + Make.ape([("Cover Art (Front)", "a.jpg\0" + Make.jpeg), ("Key", "v")]),
        ] {
            let (codec, file) = try inMemory(content)
            #expect(try codec.picture(of: file)?.data == Make.jpeg)
            #expect(try codec.picture(of: file)?.mimeType == "image/jpeg")
            #expect(try codec.comments(of: file).map { "\($0.key)=\($0.value)" } == ["Key=v"])
        }
    }

    @Test func retaggingKeepsTheHashAndOtherAudioChangesIt() throws {
        let studio = try Studio(
            Studio.second + """
                sox a.wav b.wav reverse; lame --quiet b.wav b.mp3; flac -s b.wav
                for n in a b; do lame --quiet -t $n.wav $n-bare.mp3; flac -s --no-md5-sum $n.wav -o $n-bare.flac; done
                """)
        let front = Make.id3([Make.frame("TIT2", "\0x"), Make.zeros(5000)])
        let back = Make.ape([("Title", "y")]) + "LYRICSBEGIN000011LYRICS200" + Make.id3v1
        var hashes: Set<Int> = []
        for name in ["a", "b", "a-bare", "b-bare"].flatMap({ [$0 + ".mp3", $0 + ".flac"] }) {
            let before = try AudioReader.metadata(at: studio.file(name))
            if name.hasSuffix("flac") { try studio.run("metaflac --set-tag=TITLE=z \(name)") }
            let after = try metadata(front + studio.read(name) + back)
            #expect(after.audioHash == before.audioHash && after.duration == before.duration, "\(name)")
            hashes.insert(before.audioHash)
        }
        #expect(hashes.count == 8)
    }

    @Test func mutatedFilesNeverTrapOrBreakALine() {
        let frames = [Make.frame("TCON", "\0(17)x"), Make.frame("APIC", "\0a\0\u{3}\0" + Make.jpeg, flags: 2)]
        let audio = Make.audio.first(768)
        let seeds = [
            Make.id3(frames) + audio + Make.ape([("Title", "a")]) + Make.id3v1, audio + Make.id3(frames, flags: 0x10),
            Make.id3([Make.frame("PIC", "\0JPG\u{3}\0x", version: 2)], version: 2, flags: 0x80) + audio,
            Make.flac(["TITLE=a", "METADATA_BLOCK_PICTURE=AAAA"], pictures: [(3, Make.jpeg)]),
        ]
        var random = StableHash()
        func next(_ limit: Int) -> Int {
            random.add(1)
            return Int(random.value.magnitude >> 8) % limit
        }
        var readable = 0
        for round in 0..<2000 {
            var content = seeds[round % seeds.count]
            let telling = content.indices.filter { content[$0] != 0 }
            for _ in 0...next(4) {
                content[max(0, telling[next(telling.count)] - next(4))] = [0, 0x7F, 0xFF, UInt8(next(256))][next(4)]
            }
            if next(8) == 0 { content = content.first(next(content.count)) }
            guard let (codec, file) = try? inMemory(content) else { continue }
            _ = try? codec.picture(of: file)
            _ = try? codec.comments(of: file)
            _ = try? codec.decoder(of: file).readAll()
            guard let song = try? codec.metadata(of: file) else { continue }
            #expect(song.duration ?? .zero >= .zero && !song.tags.contains { $0.value.hasLineBreak })
            readable += 1
        }
        #expect(readable > 500)
    }
}

import Platform

/// The numbered genres of ID3v1 with Winamp's additions, and the ways in which ID3v2 refers to them.
enum ID3Genres {
    static func name(ofNumber number: Int) -> Bytes? { names.indices.contains(number) ? names[number] : nil }

    /// Reads `17`, `(17)(18)` and `(17)Refinement`. Any other text is one genre, whatever punctuation it has.
    static func genres(in text: Bytes) -> [Bytes] {
        var genres: [Bytes] = []
        var offset = 0
        while let (genre, length) = bracketedGenre(in: text, at: offset) {
            genres.append(genre)
            offset += length
        }
        // A doubled bracket stands for a literal one.
        let hasDoubledBracket = text.byte(at: offset) == "(" && text.byte(at: offset + 1) == "("
        if hasDoubledBracket { offset += 1 }
        let rest = text.part(from: offset).trimmed
        return genres + [name(ofCode: rest) ?? rest]
    }

    /// The genre whose code stands in brackets at this offset, and the length of the code with its brackets.
    private static func bracketedGenre(in text: Bytes, at offset: Int) -> (genre: Bytes, length: Int)? {
        guard text.byte(at: offset) == "(",
            let code = text.part(from: offset + 1, count: longestCode + 1).cut(at: ")")?.before,
            let genre = name(ofCode: code)
        else { return nil }
        return (genre, code.count + 2)
    }

    private static func name(ofCode code: Bytes) -> Bytes? {
        guard code.count <= longestCode else { return nil }
        return code.allSatisfy(\.isDigit) ? code.leadingInteger.flatMap(name(ofNumber:)) : letterCodes[code]
    }

    private static let longestCode: Int = 3
    private static let letterCodes: [Bytes: Bytes] = ["RX": "Remix", "CR": "Cover"]

    private static let names: [Bytes] = [
        "Blues", "Classic Rock", "Country", "Dance", "Disco", "Funk", "Grunge", "Hip-Hop", "Jazz", "Metal", "New Age",
        "Oldies", "Other", "Pop", "R&B", "Rap", "Reggae", "Rock", "Techno", "Industrial", "Alternative", "Ska",
        "Death Metal", "Pranks", "Soundtrack", "Euro-Techno", "Ambient", "Trip-Hop", "Vocal", "Jazz+Funk", "Fusion",
        "Trance", "Classical", "Instrumental", "Acid", "House", "Game", "Sound Clip", "Gospel", "Noise", "AlternRock",
        "Bass", "Soul", "Punk", "Space", "Meditative", "Instrumental Pop", "Instrumental Rock", "Ethnic", "Gothic",
        "Darkwave", "Techno-Industrial", "Electronic", "Pop-Folk", "Eurodance", "Dream", "Southern Rock", "Comedy",
        "Cult", "Gangsta", "Top 40", "Christian Rap", "Pop/Funk", "Jungle", "Native American", "Cabaret", "New Wave",
        "Psychedelic", "Rave", "Showtunes", "Trailer", "Lo-Fi", "Tribal", "Acid Punk", "Acid Jazz", "Polka", "Retro",
        "Musical", "Rock & Roll", "Hard Rock", "Folk", "Folk/Rock", "National Folk", "Swing", "Fast-Fusion", "Bebob",
        "Latin", "Revival", "Celtic", "Bluegrass", "Avantgarde", "Gothic Rock", "Progressive Rock",
        "Psychedelic Rock", "Symphonic Rock", "Slow Rock", "Big Band", "Chorus", "Easy Listening", "Acoustic",
        "Humour", "Speech", "Chanson", "Opera", "Chamber Music", "Sonata", "Symphony", "Booty Bass", "Primus",
        "Porn Groove", "Satire", "Slow Jam", "Club", "Tango", "Samba", "Folklore", "Ballad", "Power Ballad",
        "Rhythmic Soul", "Freestyle", "Duet", "Punk Rock", "Drum Solo", "A Capella", "Euro-House", "Dance Hall",
        "Goa", "Drum & Bass", "Club-House", "Hardcore", "Terror", "Indie", "BritPop", "Afro-Punk", "Polsk Punk",
        "Beat", "Christian Gangsta Rap", "Heavy Metal", "Black Metal", "Crossover", "Contemporary Christian",
        "Christian Rock", "Merengue", "Salsa", "Thrash Metal", "Anime", "JPop", "Synthpop", "Abstract", "Art Rock",
        "Baroque", "Bhangra", "Big Beat", "Breakbeat", "Chillout", "Downtempo", "Dub", "EBM", "Eclectic", "Electro",
        "Electroclash", "Emo", "Experimental", "Garage", "Global", "IDM", "Illbient", "Industro-Goth", "Jam Band",
        "Krautrock", "Leftfield", "Lounge", "Math Rock", "New Romantic", "Nu-Breakz", "Post-Punk", "Post-Rock",
        "Psytrance", "Shoegaze", "Space Rock", "Trop Rock", "World Music", "Neoclassical", "Audiobook",
        "Audio Theatre", "Neue Deutsche Welle", "Podcast", "Indie Rock", "G-Funk", "Dubstep", "Garage Rock",
        "Psybient",
    ]
}

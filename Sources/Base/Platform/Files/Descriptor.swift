import Glibc

/// Owns a file descriptor and closes it exactly once.
public final class Descriptor: Sendable {
    /// What a file is opened for.
    public enum Mode: Sendable {
        /// Reading, which never blocks on a FIFO that poses as a file.
        case read
        case append
        case replace
        case readWrite
        /// Holding a lock. NFS gives none on a file that is open for reading alone.
        case lock

        var flags: Int32 {
            switch self {
            case .read: O_RDONLY | O_NONBLOCK
            case .append: O_WRONLY | O_APPEND | O_CREAT
            case .replace: O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW
            case .readWrite: O_RDWR | O_NONBLOCK
            case .lock: O_RDWR | O_CREAT
            }
        }
    }

    public let number: Int32
    /// On a share, closing a file waits for the server, which may hang.
    private let closingCanBlock: Bool

    public init(owning number: Int32) {
        self.number = number
        closingCanBlock = false
    }

    public init(path: FilePath, mode: Mode) throws(SystemError) {
        let flags = mode.flags | O_CLOEXEC | O_NOCTTY
        number = try SystemError.check("open \(path)") { path.withCString { open($0, flags, Files.openToAll) } }
        closingCanBlock = mode == .read
    }

    deinit {
        if closingCanBlock, BlockingCheck.isOnLoop {
            WorkerPool.files.submit { [number] in close(number) }
        } else {
            close(number)
        }
    }

    /// Copies a descriptor. The caller must close the copy.
    public static func duplicate(_ number: Int32) throws(SystemError) -> Int32 {
        try SystemError.check("copy a descriptor") { fcntl(number, F_DUPFD_CLOEXEC, 0) }
    }

    public func status() throws(SystemError) -> FileStatus {
        var status = stat()
        try SystemError.check("examine a file") { fstat(number, &status) }
        return FileStatus(status)
    }

    /// Reads a part of a file. Fewer bytes come back only at the end of the file.
    public func read(at offset: Int, count: Int) throws -> Bytes {
        guard count > 0, offset >= 0 else { return Bytes() }
        let array = try [UInt8](unsafeUninitializedCapacity: count) { buffer, filled in
            while filled < count, let base = buffer.baseAddress {
                let got = try SystemError.check("read") {
                    pread(number, base + filled, count - filled, offset + filled)
                }
                DiskActivity.noteCall()
                if got == 0 { break }
                filled += got
            }
        }
        return Bytes(array)
    }

    /// Appends what a socket or pipe has ready. Returns 0 at its end and nil if nothing is ready.
    public func receive(into bytes: inout Bytes, limit: Int) throws -> Int? {
        try withUnsafeTemporaryAllocation(of: UInt8.self, capacity: limit) { buffer in
            let count = try SystemError.unlessBlocked("receive") { Glibc.read(number, buffer.baseAddress, limit) }
            bytes.array += UnsafeBufferPointer(rebasing: buffer[..<(count ?? 0)])
            return count
        }
    }

    /// Takes all that a non-blocking descriptor has ready. An error only ends the reading.
    public func drain(inPiecesOf pieceSize: Int) -> Bytes {
        var bytes = Bytes()
        while true {
            let count = try? receive(into: &bytes, limit: pieceSize)
            guard let count, count > 0 else { return bytes }
        }
    }

    /// Writes what the descriptor takes without blocking, and returns how many bytes that was.
    public func offer(_ bytes: ArraySlice<UInt8>) throws(SystemError) -> Int {
        let written = try SystemError.unlessBlocked("write") {
            bytes.withUnsafeBytes { write(number, $0.baseAddress, $0.count) }
        }
        return written ?? 0
    }

    public func writeAll(_ bytes: Bytes) throws(SystemError) {
        var rest = bytes.array[...]
        while !rest.isEmpty { rest = rest.dropFirst(try offer(rest)) }
    }

    public func setModificationTime(toThatOf other: FileStatus) {
        let time = timespec(tv_sec: other.modified, tv_nsec: other.modifiedNanoseconds)
        futimens(number, [time, time])
    }

    public func truncate(to size: Int) { _ = ftruncate(number, size) }

    func synchronize(whose path: FilePath) throws(SystemError) {
        try SystemError.check("sync \(path) to its disk") { fsync(number) }
    }

    /// Locks the file until this descriptor closes. Returns false if another process holds the lock.
    public func lockExclusively() throws(SystemError) -> Bool {
        try SystemError.unlessBlocked("lock the file") { flock(number, LOCK_EX | LOCK_NB) } != nil
    }

    public func setNonBlocking() { _ = fcntl(number, F_SETFL, fcntl(number, F_GETFL) | O_NONBLOCK) }
}

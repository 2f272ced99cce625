import CLinux

/// Numbers in extended attributes. A file system that has none keeps nothing.
extension Files {
    public static func number(inAttribute name: String, of path: FilePath) -> Int? {
        var number: Int64 = 0
        let size = MemoryLayout<Int64>.size
        return path.withCString { getxattr($0, name, &number, size) } == size ? Int(number) : nil
    }

    public static func setAttribute(_ name: String, of path: FilePath, to number: Int) {
        var number = Int64(number)
        _ = path.withCString { setxattr($0, name, &number, MemoryLayout<Int64>.size, 0) }
    }
}

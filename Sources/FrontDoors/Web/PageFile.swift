import Platform
import WebPage

/// Wraps the C table into which the page's files are compiled.
enum PageFile {
    static var all: [(name: Bytes, content: Bytes)] {
        (0..<web_page_file_count()).map { index in
            let file = web_page_file(index)
            return (Bytes(cString: file.name), Bytes(Array(UnsafeBufferPointer(start: file.content, count: file.size))))
        }
    }
}

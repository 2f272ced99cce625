import Model
import Platform

extension AccessRules {
    /// Reads `SECRET@PERMISSIONS`. No error quotes any of it.
    mutating func addPassword(_ text: Bytes) throws {
        guard let mark = text.array.lastIndex(of: UInt8(ascii: "@")), mark > 0,
            let grants = try? Permissions(parsing: text.part(from: mark + 1))
        else {
            throw ConfigurationError("expected SECRET@PERMISSIONS, with any of read,add,player,control,admin")
        }
        passwords.append((text.first(mark), grants))
    }

    /// Reads `HOST PERMISSIONS`, where the host is an address, a subnet or a name.
    mutating func addHost(_ text: Bytes) throws {
        let (host, list) = text.trimmed.replacing("\t", with: " ").cut(at: " ") ?? (text.trimmed, "")
        let grants = try Permissions(parsing: list)
        let subnets = try Subnet(parsing: host).map { [$0] } ?? IPAddress.all(of: host).map { Subnet($0) }
        hostPermissions += subnets.map { ($0, grants) }
    }
}

/// What the program calls itself.
public enum Product {
    public static let name: String = "Nightjar"
    public static let version: String = "1.1.0"
}

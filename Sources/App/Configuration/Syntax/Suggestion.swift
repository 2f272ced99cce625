import Platform
import Text

/// The end of a message that names the nearest known word, if one is near.
func suggestion(for word: Bytes, among known: [Bytes]) -> String? {
    let longestCompared = 64
    let shortestCompleted = 4
    let typed = word.first(longestCompared).lowercasedASCII
    let allowedTypos = max(1, typed.count / 3)
    let distances = known.map { (word: $0, distance: editDistance(typed, $0.lowercasedASCII)) }
    let nearest = distances.filter { $0.distance <= allowedTypos }.min { $0.distance < $1.distance }?.word
    let completion = typed.count >= shortestCompleted ? known.first { $0.lowercasedASCII.hasPrefix(typed) } : nil
    return (nearest ?? completion).map { "; did you mean \"\($0)\"?" }
}

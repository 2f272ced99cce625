import Platform
import Text

extension Filter {
    /// The one spelling that MPD gives to equivalent filters.
    /// Stickers on filters are stored under it, so it must never change.
    public var expression: Bytes { expression(isNegated: false) }

    private func expression(isNegated: Bool) -> Bytes {
        // A test of text has a negated operator. Any other condition is wrapped in a negation.
        func textTest(_ subject: Bytes, _ pattern: TextPattern) -> Bytes {
            "(\(subject) \(pattern.comparison.spelling(isNegated: isNegated)) \(Self.quoted(pattern.text)))"
        }
        func condition(_ text: Bytes) -> Bytes { isNegated ? "(!(\(text)))" : "(\(text))" }
        func bound(_ subject: Bytes, _ relation: Relation, _ limit: Bytes) -> Bytes {
            condition("\(subject) \(relation.rawValue) \(Self.quoted(limit))")
        }
        func stickerTest(_ test: StickerTest) -> Bytes {
            let subject: Bytes = "sticker:\(Self.quoted(test.name))"
            return switch test.condition {
            case .pattern(let pattern): textTest(subject, pattern)
            case .bound(let relation, let limit): bound(subject, relation, limit)
            }
        }

        return switch self {
        case .tag(let tag, let pattern): textTest(tag.protocolName, pattern)
        case .anyTag(let pattern): textTest("any", pattern)
        case .uri(let pattern): textTest("file", pattern)
        case .not(let filter): filter.expression(isNegated: !isNegated)
        case .all(let filters) where filters.count == 1: filters[0].expression(isNegated: isNegated)
        case .all: condition(conjuncts.map(\.expression).joined(by: " AND "))
        case .base(let folder): condition("base \(Self.quoted(folder.bytes))")
        case .modifiedSince(let time): condition("modified-since \"\(Bytes(timestamp: time))\"")
        case .addedSince(let time): condition("added-since \"\(Bytes(timestamp: time))\"")
        case .format(let mask): condition("AudioFormat \(mask.isComplete ? "==" : "=~") \"\(mask.description)\"")
        case .minimumPriority(let minimum): condition("prio >= \(minimum)")
        case .ranked(let text): condition("any matches \(Self.quoted(text))")
        case .any(let filters): condition(filters.map(\.expression).joined(by: " OR "))
        case .tagBound(let limit): bound(limit.tag.protocolName, limit.relation, limit.text)
        case .duration(let relation, let limit): bound("duration", relation, Bytes(String(limit.seconds)))
        case .recent(let event, let seconds): condition("\(event.rawValue)-since \"\(seconds)s\"")
        case .record(.sticker(let test)): stickerTest(test)
        case .record(.playedSince(let time)): condition("played-since \"\(Bytes(timestamp: time))\"")
        case .record(.album(let id)): condition("albumid == \"\(id.number)\"")
        case .record(.artist(let id)): condition("artistid == \"\(id.number)\"")
        }
    }

    private static func quoted(_ text: Bytes) -> Bytes {
        var escaped = Bytes()
        for byte in text {
            let needsBackslash = byte == "\"" || byte == "'" || byte == "\\"
            if needsBackslash { escaped.append(UInt8(ascii: "\\")) }
            escaped.append(byte)
        }
        return "\"\(escaped)\""
    }
}

extension TextPattern.Comparison {
    fileprivate func spelling(isNegated: Bool) -> Bytes {
        switch self {
        case .equals: isNegated ? "!=" : "=="
        case .contains: isNegated ? "!contains" : "contains"
        case .startsWith: isNegated ? "!starts_with" : "starts_with"
        case .regularExpression: isNegated ? "!~" : "=~"
        }
    }
}

import Model
import Platform
import SQLite
import Testing
import Text

@testable import Catalog

/// A query that nobody waits for any more stops, and leaves its connection fit for the next one.
@Suite struct CancellationTests {
    @Test func aStatementStopsInsideSQLite() throws {
        let model = try RandomLibrary(seed: 6, count: 100)
        let cancellation = CancellationToken()
        var connection: Database?
        var rowCount = 0
        #expect(throws: CancellationError.self) {
            try model.catalog.withSnapshot(cancellation: cancellation) { snapshot in
                connection = snapshot.database
                try snapshot.database.forEachRow("SELECT a.id FROM songs AS a, songs AS b") { _ in
                    rowCount += 1
                    cancellation.cancel()
                }
            }
        }
        #expect((1..<model.songs.count * model.songs.count).contains(rowCount))
        try expectRightAnswers(from: model, on: connection)
    }

    /// Few rows have their own values tested, and many have all of the column's.
    @Test(arguments: [1, Int.max])
    func aRegularExpressionStopsBetweenValues(rowLimit: Int) throws {
        let model = try RandomLibrary(seed: 7, count: 100)
        let pattern = try TextPattern(.regularExpression, "ve$", folding: .exact)
        let cancellation = CancellationToken()
        var connection: Database?
        try model.catalog.withSnapshot(cancellation: cancellation) { snapshot in
            connection = snapshot.database
            // With the columns loaded first, it cannot be SQLite that stops the query.
            let table = try snapshot.columnTable()
            let rows = Array(try table.order().prefix(rowLimit))
            let titles = try table.column(.title)
            cancellation.cancel()
            #expect(throws: CancellationError.self) {
                try titles.rows(among: rows, matching: pattern, includingEmpty: false, cancellation: cancellation)
            }
        }
        #expect(throws: CancellationError.self) {
            try model.catalog.withSnapshot(cancellation: cancellation) {
                try $0.find(SongQuery(filter: .tag(.title, pattern)))
            }
        }
        try expectRightAnswers(from: model, on: connection)
    }

    /// The library changes first, so a connection that was left inside its transaction would give old answers.
    private func expectRightAnswers(from model: RandomLibrary, on connection: Database?) throws {
        try model.churn()
        let filter = Filter.tag(.title, try TextPattern(.regularExpression, "ve$", folding: .exact))
        let expected = try model.songs.filter { try filter.matches($0) }.compactMap(\.id)
        try model.catalog.withSnapshot { snapshot in
            let isSameConnection = snapshot.database === connection
            let found = try snapshot.find(SongQuery(filter: filter))
            let pairCount = try snapshot.database.integer("SELECT count(a.id + b.id) FROM songs AS a, songs AS b")
            #expect(isSameConnection)
            #expect(!found.isEmpty && found == expected)
            #expect(pairCount == model.songs.count * model.songs.count)
        }
    }
}

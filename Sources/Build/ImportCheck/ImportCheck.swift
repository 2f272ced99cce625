import Foundation
import PackagePlugin

/// Makes a target's build fail if it imports a module of this package that `Package.swift` does not list for it.
/// SwiftPM's own check is not enough: it also allows whatever the listed modules import.
@main
struct ImportCheck: BuildToolPlugin {
    func createBuildCommands(context: PluginContext, target: any Target) -> [Command] {
        let declared = target.dependencies.compactMap { dependency -> String? in
            guard case .target(let other) = dependency else { return nil }
            return other.name
        }
        let forbidden = context.package.targets.map(\.name).filter { !declared.contains($0) }
        let sources = target.sourceModule?.sourceFiles(withSuffix: "swift").map(\.url) ?? []
        let script = context.package.directoryURL.appending(path: "scripts/check-imports")
        // SwiftPM runs a command only for the sake of its output, and takes any but a Swift file for a resource.
        let stamp = context.pluginWorkDirectoryURL.appending(path: "ImportsChecked.swift")
        let arguments = [stamp.path, forbidden.joined(separator: "|")] + sources.map(\.path)
        return [
            .buildCommand(
                displayName: "Checking the imports of \(target.name)", executable: script, arguments: arguments,
                inputFiles: sources, outputFiles: [stamp])
        ]
    }
}

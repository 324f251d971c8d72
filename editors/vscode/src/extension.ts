// Starts `cogc lsp` for the editor, and `cogc dap` for each debugging session that does not attach to a game.

import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

const LANGUAGES: readonly string[] = ["cog", "gsc", "q0lang"];

let client: LanguageClient | undefined;

function setting(name: "path" | "declarations"): string {
    return vscode.workspace.getConfiguration("cog").get<string>(name, "");
}

function cogc(): string {
    return setting("path") || "cogc";
}

async function stopServer(): Promise<void> {
    const stopping: LanguageClient | undefined = client;
    client = undefined;
    if (stopping?.isRunning()) {
        await stopping.dispose();
    }
}

async function startServer(): Promise<void> {
    await stopServer();
    const documentSelector = LANGUAGES.flatMap((language: string) => [
        { language, scheme: "file" },
        { language, scheme: "untitled" },
    ]);
    const initializationOptions = { declarations: setting("declarations") };
    client = new LanguageClient("cog", "Cog", { command: cogc(), args: ["lsp"] }, { documentSelector, initializationOptions });
    try {
        await client.start();
    } catch {
        void vscode.window.showErrorMessage(`Cannot start '${cogc()} lsp'. Install cogc, or give its path in the setting cog.path.`);
    }
}

/** F5 without a launch.json comes with an empty configuration, and debugs the open script. */
function completeConfiguration(configuration: vscode.DebugConfiguration): vscode.DebugConfiguration | undefined {
    const open: vscode.TextDocument | undefined = vscode.window.activeTextEditor?.document;
    if (configuration.request === "attach" && !Number.isInteger(configuration.port)) {
        void vscode.window.showErrorMessage("Give the game's 'port' in launch.json, as a number.");
        return undefined;
    }
    if (configuration.program || configuration.request === "attach") {
        return configuration;
    }
    if (open && LANGUAGES.includes(open.languageId)) {
        return { ...configuration, type: "cog", request: "launch", name: configuration.name ?? "Debug script", program: "${file}" };
    }
    void vscode.window.showErrorMessage("Open a script to debug, or name one as 'program' in launch.json.");
    return undefined;
}

function adapterFor(session: vscode.DebugSession): vscode.DebugAdapterDescriptor {
    if (session.configuration.request === "attach") {
        return new vscode.DebugAdapterServer(session.configuration.port, "127.0.0.1");
    }
    return new vscode.DebugAdapterExecutable(cogc(), ["dap"], { cwd: session.workspaceFolder?.uri.fsPath });
}

export async function activate(context: vscode.ExtensionContext): Promise<void> {
    context.subscriptions.push(
        vscode.commands.registerCommand("cog.restartServer", startServer),
        vscode.workspace.onDidChangeConfiguration((change: vscode.ConfigurationChangeEvent) =>
            change.affectsConfiguration("cog") ? startServer() : undefined,
        ),
        vscode.debug.registerDebugConfigurationProvider("cog", {
            resolveDebugConfiguration: (_folder: vscode.WorkspaceFolder | undefined, given: vscode.DebugConfiguration) =>
                completeConfiguration(given),
        }),
        vscode.debug.registerDebugAdapterDescriptorFactory("cog", {
            createDebugAdapterDescriptor: adapterFor,
        }),
    );
    await startServer();
}

export function deactivate(): Promise<void> {
    return stopServer();
}

const path = require("path");
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = async (context) => {
  const setting = vscode.workspace.getConfiguration("odsgen").get("path");
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? ".";
  const command = path.basename(setting) === setting ? setting : path.resolve(folder, setting);
  const watcher = vscode.workspace.createFileSystemWatcher("**/{*.ods,pyproject.toml}");
  context.subscriptions.push(watcher);
  client = new LanguageClient(
    "odsgen",
    { command, args: ["lsp"] },
    {
      documentSelector: ["file", "untitled"].map((scheme) => ({ scheme, language: "ods" })),
      synchronize: { fileEvents: watcher },
    },
  );
  await client.start();
};

exports.deactivate = () => client?.stop();

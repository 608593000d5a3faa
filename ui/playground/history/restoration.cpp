#include "ui/playground/history/restoration.h"

#include "ui/kit/code/source_editor.h"
#include "ui/model/workspace/workspace.h"

namespace kp::ui {

RunInputs restoreInPlace(Workspace& workspace, RunInputs inputs) {
    RunInputs former{workspace.project()};
    SourceFiles disk;
    std::erase_if(inputs.files, [&](const UnsavedFile& file) {
        const Document* open = workspace.findDocument(file.path);
        const std::string* saved = open == nullptr ? disk.text(file.path) : nullptr;
        return open != nullptr ? open->text() == file.text : saved != nullptr && *saved == file.text;
    });
    for (const UnsavedFile& file : inputs.files)
        former.files.push_back({file.path, std::string(workspace.openDocument(file.path).text())});
    for (const UnsavedFile& file : inputs.files)
        workspace.openDocument(file.path).editor()->replaceContents(file.text);
    relocate(inputs.project, former.project.folder);
    inputs.project.sourcePath = former.project.sourcePath;
    inputs.project.tuning = former.project.tuning;
    workspace.editProject([&](Project& project) { project = inputs.project; });
    return former;
}

} // namespace kp::ui

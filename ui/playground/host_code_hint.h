#pragma once

#include "ui/kit/widgets/label.h"

#include <filesystem>
#include <set>

namespace kp::ui {

class EditorPane;
class Session;
class Workspace;

/// Has the editor dim the host code after each compile, and says what that means while the file in view has some.
/// Nothing is dimmed while Run means the whole program.
class HostCodeHint : public Label {
public:
    HostCodeHint(const Workspace& workspace, const Session& session, EditorPane& editor);

private:
    void refresh();

    const EditorPane& m_editor;
    std::set<std::filesystem::path> m_filesWithHostCode;
};

} // namespace kp::ui

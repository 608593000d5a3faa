#include "ui/playground/host_code_hint.h"

#include "ui/editor/editor_pane.h"
#include "ui/model/session/session.h"
#include "ui/model/workspace/workspace.h"

namespace kp::ui {

HostCodeHint::HostCodeHint(const Workspace& workspace, const Session& session, EditorPane& editor)
    : Label(tr("Host code is dimmed"), TextRole::Caption, Tone::Faint), m_editor(editor) {
    setAccessibleName(tr("Host code"));
    setToolTip(tr("Dimmed lines are host code, which is neither compiled nor run.\n"
                  "Its launches still give the Launch form its values, and the file stays as it is."));
    setAccessibleDescription(toolTip());
    setContentsMargins(space::small, 0, space::medium, 0);
    elided();
    const auto dim = [this, &workspace, &session, &editor] {
        const std::optional<BuildResult>& compile = session.lastCompile();
        // A mistake, such as an open brace, can make any line look like host code, and the dimming would flicker.
        if (!workspace.runsProgram() && compile && session.isLastCompileLive() && !compile->build)
            return;
        const std::vector<HostLines> lines =
            compile && !workspace.runsProgram() ? compile->report.hostLines : std::vector<HostLines>();
        m_filesWithHostCode.clear();
        for (const HostLines& each : lines)
            m_filesWithHostCode.insert(placeOf(each.file, each.first).file);
        editor.dimHostLines(lines);
        refresh();
    };
    connect(&session, &Session::compileChanged, this, dim);
    connect(&workspace, &Workspace::subjectChanged, this, dim);
    connect(&editor, &EditorPane::cursorMoved, this, &HostCodeHint::refresh);
    hide();
}

void HostCodeHint::refresh() {
    const Document* document = m_editor.current();
    setVisible(document != nullptr && m_filesWithHostCode.contains(document->path().lexically_normal()));
}

} // namespace kp::ui

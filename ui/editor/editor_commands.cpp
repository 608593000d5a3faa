#include "ui/editor/editor_commands.h"

#include "ui/editor/editor_pane.h"
#include "ui/kit/actions.h"
#include "ui/kit/code/find_bar.h"
#include "ui/kit/code/source_editor.h"
#include "ui/model/workspace/document.h"

namespace kp::ui {

void connectEditorCommands(const Actions& actions, EditorPane& pane) {
    const auto on = [&pane](QAction* action, const std::function<void()>& act) {
        QObject::connect(action, &QAction::triggered, &pane, act);
    };
    const auto inEditor = [&pane](void (*act)(SourceEditor&)) {
        return [&pane, act] {
            if (const Document* document = pane.current())
                act(*document->editor());
        };
    };
    on(actions.undo, inEditor([](SourceEditor& editor) { editor.undo(); }));
    on(actions.redo, inEditor([](SourceEditor& editor) { editor.redo(); }));
    on(actions.toggleComment, inEditor([](SourceEditor& editor) { editor.toggleComment(); }));
    on(actions.toggleFolds, inEditor([](SourceEditor& editor) { editor.foldAll(); }));
    on(actions.find, [&pane] { pane.findBar().open(false); });
    on(actions.replace, [&pane] { pane.findBar().open(true); });
    on(actions.findNext, [&pane] { pane.findBar().findNext(); });
    on(actions.findPrevious, [&pane] { pane.findBar().findPrevious(); });
    on(actions.zoomIn, [&pane] { pane.setZoom(pane.zoom() + 1); });
    on(actions.zoomOut, [&pane] { pane.setZoom(pane.zoom() - 1); });
    on(actions.resetZoom, [&pane] { pane.setZoom(0); });
    on(actions.focusEditor, [&pane] { pane.focusEditor(); });
    on(actions.complete, [&pane] { pane.complete(); });
    on(actions.showCallTip, [&pane] { pane.showCallTip(); });
    on(actions.goToSymbol, [&pane] { pane.showOutline(); });
    on(actions.goToDefinition, [&pane] { pane.goToDefinition(); });
    on(actions.goBack, [&pane] { pane.goBack(); });
    on(actions.goForward, [&pane] { pane.goForward(); });
    on(actions.nextFile, [&pane] { pane.showNextTab(1); });
    on(actions.previousFile, [&pane] { pane.showNextTab(-1); });
}

} // namespace kp::ui

#include "ui/playground/debug/debug_commands.h"

#include "ui/editor/editor_pane.h"
#include "ui/kit/actions.h"
#include "ui/kit/code/debug_layer.h"
#include "ui/kit/code/source_editor.h"
#include "ui/kit/qt_text.h"
#include "ui/model/session/debug_session.h"
#include "ui/model/workspace/document.h"
#include "ui/model/workspace/workspace.h"

#include <QAction>
#include <QInputDialog>
#include <QPointer>

namespace kp::ui {

namespace {

std::vector<debug::Breakpoint> breakpointsOf(const Workspace& workspace) {
    std::vector<debug::Breakpoint> breakpoints;
    for (const auto& document : workspace.documents()) {
        for (const auto& [line, condition] : document->editor()->debugLayer().breakpoints())
            breakpoints.push_back({{document->path().string(), line}, condition.toStdString()});
    }
    return breakpoints;
}

} // namespace

DebugCommands::DebugCommands(const Actions& actions, Workspace& workspace, DebugSession& debugging, EditorPane& editor)
    : QObject(&editor), m_actions(actions), m_workspace(workspace), m_debugging(debugging), m_editor(editor) {
    debugging.setBreakpointSource([&workspace] { return breakpointsOf(workspace); });
    connectSteps();
    connect(actions.toggleBreakpoint, &QAction::triggered, this, [this] {
        if (const Document* document = m_editor.current())
            document->editor()->debugLayer().toggleBreakpoint(document->editor()->cursorLine());
    });
    connect(actions.editCondition, &QAction::triggered, this, [this] {
        if (const Document* document = m_editor.current())
            askCondition(*document, document->editor()->cursorLine());
    });
    connect(&workspace, &Workspace::documentAdded, this, [this](Document* document) {
        if (const auto closed = m_closed.extract(document->path());
            closed && closed.mapped().text == document->text()) {
            for (const auto& [line, condition] : closed.mapped().breakpoints)
                document->editor()->debugLayer().setCondition(line, condition);
        }
        connect(
            &document->editor()->debugLayer(), &DebugLayer::conditionWanted, this,
            [this, document](int line) { askCondition(*document, line); }, Qt::QueuedConnection);
    });
    // Opening one of a program's launches closes the program, and opens its source again.
    connect(&workspace, &Workspace::documentClosing, this, [this](Document* document) {
        m_closed[document->path()] = {std::string(document->text()), document->editor()->debugLayer().breakpoints()};
    });
    connect(&debugging, &DebugSession::activeChanged, this, &DebugCommands::offerSteps);
    connect(&debugging, &DebugSession::activeChanged, this, [this, showedPtx = false]() mutable {
        // The values beside the lines need its room.
        const bool isActive = m_debugging.isActive();
        m_actions.showPtx->setChecked(std::exchange(showedPtx, isActive && m_actions.showPtx->isChecked()) ||
                                      (!isActive && m_actions.showPtx->isChecked()));
    });
    connect(&debugging, &DebugSession::moved, this, &DebugCommands::showPlace);
    offerSteps();
}

void DebugCommands::connectSteps() {
    using enum debug::StepKind;
    connect(m_actions.debug, &QAction::triggered, this,
            [this] { m_debugging.isActive() ? m_debugging.run(debug::Direction::Forward) : m_debugging.start(); });
    connect(m_actions.endDebugging, &QAction::triggered, &m_debugging, &DebugSession::end);
    for (const debug::Direction direction : {debug::Direction::Forward, debug::Direction::Backward}) {
        const Actions::Steps& steps = direction == debug::Direction::Forward ? m_actions.forward : m_actions.backward;
        connect(steps.run, &QAction::triggered, this, [this, direction] { m_debugging.run(direction); });
        for (const auto& step : {std::pair(steps.into, Into), std::pair(steps.over, Over), std::pair(steps.out, Out),
                                 std::pair(steps.barrier, Barrier)})
            connect(step.first, &QAction::triggered, this,
                    [this, kind = step.second, direction] { m_debugging.step(kind, direction); });
    }
}

void DebugCommands::askCondition(const Document& document, int line) {
    const QPointer<DebugLayer> layer = &document.editor()->debugLayer();
    bool isAccepted = false;
    const QString condition = QInputDialog::getText(
        &m_editor, tr("Breakpoint on Line %1").arg(line),
        tr("Stop only where this holds, as in: threadIdx.x == 3 && sum > 10").replace("&&", "&&&&"), QLineEdit::Normal,
        layer->breakpoints()[line], &isAccepted);
    if (isAccepted && layer)
        layer->setCondition(line, condition);
}

void DebugCommands::offerSteps() {
    m_actions.endDebugging->setEnabled(m_debugging.isActive());
    for (const Actions::Steps& steps : {m_actions.forward, m_actions.backward}) {
        for (QAction* action : steps.all())
            action->setEnabled(m_debugging.isActive());
    }
}

void DebugCommands::showPlace() {
    const std::shared_ptr<const debug::DebugView> view = m_debugging.view();
    const SourcePlace place = view ? placeOf(view->place.file, view->place.line) : SourcePlace();
    const Document* current = m_editor.current();
    if (view && (current == nullptr || current->path() != place.file))
        m_editor.jumpTo(place);
    for (const auto& document : m_workspace.documents()) {
        std::map<int, QString> values;
        for (const auto& [line, text] : view ? view->lineValues : std::map<SourceLine, std::string>()) {
            if (placeOf(line.file, line.line).file == document->path())
                values[line.line] = toQt(text).simplified();
        }
        document->editor()->debugLayer().showPlace(document->path() == place.file ? place.line : 0, std::move(values));
    }
    if (view)
        m_editor.reveal(place);
}

} // namespace kp::ui

#include "ui/editor/command_palette.h"

#include "ui/editor/editor_pane.h"
#include "ui/editor/outline_button.h"
#include "ui/kit/code/source_editor.h"
#include "ui/kit/picker/picker.h"
#include "ui/kit/picker/row_search.h"
#include "ui/model/workspace/document.h"

#include <QMainWindow>
#include <QMenu>
#include <QMenuBar>
#include <QRegularExpression>

namespace kp::ui {
namespace {

constexpr qsizetype mostRecent = 4;
constexpr int mostKernelsUnasked = 4;

QString plainText(QString menuText) {
    static const QRegularExpression mnemonic("&(.)");
    return menuText.replace(mnemonic, "\\1");
}

void addSection(std::vector<ListRow>& rows, const QString& title, const std::vector<ListRow>& section) {
    if (!section.empty())
        rows.push_back({.text = title, .isHeading = true});
    rows.insert(rows.end(), section.begin(), section.end());
}

} // namespace

CommandPalette::CommandPalette(QMainWindow& window, EditorPane& editor)
    : QObject(&window), m_window(window), m_editor(editor),
      m_picker(new Picker(
          tr("Command palette"), tr("Search commands, kernels and symbols"),
          tr("Start with  >  for commands,  @  for symbols,  :  for a line"),
          [this](const QString& query) { return search(query); }, &window)) {}

void CommandPalette::openWith(const QString& query) {
    m_commands.clear();
    for (const QAction* each : m_window.menuBar()->actions()) {
        if (QMenu* menu = each->menu())
            addCommands(*menu, plainText(each->text()), {});
    }
    addOtherCommands();
    m_symbols = m_editor.isVisible() ? m_editor.outline().rows() : std::vector<ListRow>();
    m_both = m_commands;
    m_both.insert(m_both.end(), m_symbols.begin(), m_symbols.end());

    constexpr int width = 600;
    const int left = (m_window.width() - width) / 2;
    const int top = std::min(m_window.height() / 8, 96);
    m_picker->open(m_window, {left, top, left + width, top}, query);
}

void CommandPalette::addCommands(QMenu& menu, const QString& group, const QString& prefix) {
    Q_EMIT menu.aboutToShow(); // Some are filled only then.
    for (QAction* action : menu.actions()) {
        if (action->isSeparator() || !action->isVisible())
            continue;
        if (QMenu* inner = action->menu())
            addCommands(*inner, group, plainText(action->text()) + ": ");
        else
            m_commands.push_back(rowFor(*action, group, prefix));
    }
}

/// Those that belong to a page in view, and are in no menu.
void CommandPalette::addOtherCommands() {
    for (QAction* action : m_window.findChildren<QAction*>()) {
        const QList<QObject*> users = action->associatedObjects();
        const auto isMenu = [](const QObject* user) { return user->inherits("QMenu"); };
        const auto isShown = [](const QObject* user) {
            return user->isWidgetType() && static_cast<const QWidget*>(user)->isVisible();
        };
        if (action->isVisible() && !action->text().isEmpty() && action->menu() == nullptr &&
            std::none_of(users.begin(), users.end(), isMenu) && std::any_of(users.begin(), users.end(), isShown))
            m_commands.push_back(rowFor(*action, {}, {}));
    }
}

ListRow CommandPalette::rowFor(QAction& action, const QString& group, const QString& prefix) {
    ListRow row{.text = prefix + plainText(action.text()),
                .detail = group,
                .keys = action.shortcut().toString(QKeySequence::NativeText),
                .isChecked = action.isChecked()};
    if (action.isEnabled()) {
        row.act = [this, text = row.text, command = QPointer(&action)] {
            m_recent.removeAll(text);
            m_recent.prepend(text);
            m_recent = m_recent.mid(0, mostRecent);
            if (command && command->isEnabled())
                command->trigger();
        };
    }
    return row;
}

std::vector<ListRow> CommandPalette::search(const QString& query) const {
    const QString text = query.trimmed();
    if (text.isEmpty())
        return overview();
    if (text.startsWith('>'))
        return rowsMatching(text.mid(1), m_commands);
    if (text.startsWith('@'))
        return rowsMatching(text.mid(1), m_symbols);
    if (text.startsWith(':'))
        return {rowForLine(text.mid(1))};
    std::vector<ListRow> rows = rowsMatching(text, m_both);
    if (ListRow line = rowForLine(text); line.act)
        rows.insert(rows.begin(), std::move(line));
    return rows;
}

std::vector<ListRow> CommandPalette::overview() const {
    std::vector<ListRow> recent;
    std::vector<ListRow> others = m_commands;
    for (const QString& text : m_recent) {
        const auto found =
            std::find_if(others.begin(), others.end(), [&](const ListRow& row) { return row.act && row.text == text; });
        if (found != others.end()) {
            recent.push_back(*found);
            others.erase(found);
        }
    }
    std::stable_partition(others.begin(), others.end(), [](const ListRow& row) { return static_cast<bool>(row.act); });
    std::vector<ListRow> kernels;
    for (const ListRow& row : m_symbols) {
        if (row.kind == language::NameKind::Kernel && kernels.size() < mostKernelsUnasked)
            kernels.push_back(row);
    }
    std::vector<ListRow> rows;
    addSection(rows, tr("Recent"), recent);
    addSection(rows, tr("Kernels"), kernels);
    addSection(rows, tr("Commands"), others);
    return rows;
}

ListRow CommandPalette::rowForLine(const QString& query) const {
    const Document* document = m_editor.isVisible() ? m_editor.current() : nullptr;
    if (document == nullptr)
        return {.text = tr("No file is in view")};
    static const QRegularExpression form(R"(^\s*(\d{1,9})(?:\s*[:,]\s*(\d{0,9}))?$)");
    const QRegularExpressionMatch parts = form.match(query);
    const int lines = document->editor()->lines();
    if (!parts.hasMatch())
        return {.text = tr("Type a line from 1 to %1").arg(lines), .detail = tr("or line:column")};
    const SourcePlace place{document->path(), std::clamp(parts.captured(1).toInt(), 1, lines),
                            parts.captured(2).toInt()};
    return {.text = place.column > 0 ? tr("Go to line %1, column %2").arg(place.line).arg(place.column)
                                     : tr("Go to line %1").arg(place.line),
            .detail = SourceLines::tidied(document->editor()->text(place.line - 1)),
            .act = [this, place] { m_editor.jumpTo(place); }};
}

} // namespace kp::ui

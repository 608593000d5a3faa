#pragma once

#include "core/compile/source_report.h"
#include "ui/editor/jump_history.h"
#include "ui/kit/code/tint_layer.h"
#include "ui/kit/line_heat.h"
#include "ui/kit/problem.h"

#include <QWidget>

#include <set>

class QBoxLayout;

namespace kp::ui {

class Banner;
class CallTip;
class Completer;
class Document;
class FindBar;
class NameIndex;
class Navigator;
class OutlineButton;
class TabPane;
class Workspace;

/// The workspace's documents, a tab for each.
class EditorPane : public QWidget {
    Q_OBJECT

public:
    explicit EditorPane(Workspace& workspace);

    /// Null until something is open.
    Document* current() const;
    FindBar& findBar() const { return *m_findBar; }
    OutlineButton& outline() const { return *m_outline; }
    NameIndex& names() const { return *m_names; }
    /// Puts a widget in the strip of tabs, before the outline.
    void addBesideTabs(QWidget* widget);
    /// Includes are looked for there last, and their headers open read-only.
    void setToolkitFolders(std::vector<std::filesystem::path> folders);
    void focusEditor();
    void showNextTab(int step);

    /// Gives a tab to the first few of a build's headers, each once: a tab that the user closed stays closed.
    void offerHeaders(std::span<const std::filesystem::path> headers);
    /// Opens the file if need be. Throws Error where it cannot be read.
    void goTo(const SourcePlace& place);
    /// As goTo(), with a failure shown in the pane.
    void jumpTo(const SourcePlace& place);
    /// Likewise, with the cursor on the name where the line has it.
    void jumpToName(const SourcePlace& place, const QString& name);
    /// To the header of an #include line, or to the definition of the name at the cursor.
    void goToDefinition();
    void goBack() { retrace(JumpHistory::Direction::Back); }
    void goForward() { retrace(JumpHistory::Direction::Forward); }
    void complete();
    void showCallTip();
    void showOutline();
    /// Scrolls the place into view if its file is open, and leaves the cursor and the keyboard where they are.
    void reveal(const SourcePlace& place);
    void mark(std::vector<Problem> problems);
    void showHeat(std::vector<LineHeat> heat);
    /// Marks a profiled line, wherever edits have moved it, and gives that place; nothing where the line has no heat.
    /// Opens the file if need be, and throws Error where it cannot be read.
    std::optional<SourcePlace> selectHeat(const SourcePlace& profiledPlace);

    /// Replaces the lines that are drawn faint. They move with edits.
    void dimHostLines(std::vector<HostLines> lines);

    /// Replaces the tints with those of a new build, whose line numbers are those of the texts as they are now.
    /// The five members below use that build's numbers, however the texts have been edited since.
    void showTints(std::vector<LineTint> tints);
    /// Other tints of the same build, as for another kernel.
    void changeTints(std::vector<LineTint> tints);
    /// Marks one line more strongly, or none for an empty place. It does not scroll.
    void linkLine(const SourcePlace& builtPlace);
    /// Where a line of the build is now, for goTo() and reveal(). Its line is 0 where it has been deleted.
    SourcePlace presentPlaceOf(const SourcePlace& builtPlace) const;
    /// Its line is 0 where the cursor is on a line that the build did not have.
    SourcePlace builtPlaceOfCursor() const;

    int zoom() const { return m_zoom; }
    void setZoom(int zoom);

Q_SIGNALS:
    void closeRequested(kp::ui::Document* header);
    void heatClicked(const kp::ui::SourcePlace& profiledPlace);
    void zoomChanged();
    void cursorMoved();
    /// The cursor is on another line, or in another file.
    void cursorLineChanged(const kp::ui::SourcePlace& builtPlace);

private:
    Document& open(const std::filesystem::path& file);
    void showPlace(const Document& document, const SourcePlace& place);
    void retrace(JumpHistory::Direction direction);
    void addTab(Document* document);
    void nameTabs();
    void markIn(const Document& document) const;
    void heatIn(const Document& document) const;
    void dimIn(const Document& document) const;
    void tintIn(const Document& document) const;
    void followCursor();
    Document* documentOf(const QWidget* editor) const;

    Workspace& m_workspace;
    TabPane* m_tabs;
    QBoxLayout* m_besideTabs = nullptr;
    Banner* m_message;
    FindBar* m_findBar;
    NameIndex* m_names;
    Completer* m_completer;
    CallTip* m_callTip;
    Navigator* m_navigator;
    OutlineButton* m_outline;
    JumpHistory m_history;
    std::vector<Problem> m_problems;
    std::vector<LineHeat> m_heat;
    std::vector<HostLines> m_hostLines;
    std::vector<LineTint> m_tints;
    SourcePlace m_linked;
    SourcePlace m_cursorLine;
    std::set<std::filesystem::path> m_offeredHeaders;
    int m_zoom = 0;
};

} // namespace kp::ui

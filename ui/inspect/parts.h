#pragma once

#include "ui/kit/widgets/label.h"
#include "ui/kit/widgets/tab_pane.h"

class QBoxLayout;

/// The small widgets that the inspector's pages share.
namespace kp::ui {

/// The colours of a comparison's sides, A and B. Neither is the better or the earlier, so they are not red and green.
inline constexpr Tone leftTone = Tone::Warning;
inline constexpr Tone rightTone = Tone::Info;

/// The role's font without its ligatures, which would show the x of "tf32x3" as a multiplication sign.
QFont verbatimFont(TextRole role);

/// Indents a table or a tree, so that its text lines up with the tabs'.
QWidget* inset(QWidget* view, int top = 0);

/// A strip above a tab's content, with a row for its controls.
struct ControlStrip {
    ControlStrip();

    QWidget* widget;
    QBoxLayout* row;
};

/// Two widgets side by side where there is room, and one above the other where there is not.
class ReflowingPair : public QWidget {
public:
    ReflowingPair(QWidget* first, QWidget* second, int widthForRow);

    /// How the two share a row. In a column each takes its own height, unless both are set to fill it.
    void setRowShares(int first, int second, bool fillsColumn = false);
    void setGaps(int inRow, int inColumn);
    QSize minimumSizeHint() const override;

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void arrange();

    QBoxLayout* m_box;
    int m_widthForRow;
    std::array<int, 2> m_shares{1, 1};
    bool m_fillsColumn = false;
    int m_gapInRow = 0;
    int m_gapInColumn = 0;
};

/// Text that wraps even inside a word, as paths and mangled names need. Its context menu copies it.
class Paragraph : public Label {
public:
    explicit Paragraph(const QString& text = {}, TextRole role = TextRole::Body, Tone tone = Tone::Normal);

    /// A very long text is shown cut short, and copied whole.
    void setContent(const QString& text);
    int heightForWidth(int width) const override;

protected:
    void paintEvent(QPaintEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    int layOut(int width, QPainter* painter) const;

    QString m_content;
};

/// A word or two on a tinted pill.
class Chip : public Label {
public:
    explicit Chip(const QString& text, Tone tone = Tone::Muted);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Tone m_tint;
};

/// Tabs that come and go with what there is to show. The one that the user chose last comes back when it can.
class OptionalTabs : public TabPane {
public:
    explicit OptionalTabs(const QString& name);

    /// The first page always stays.
    void showOnly(const std::vector<QWidget*>& pages);

private:
    int m_chosen = 0;
    bool m_isRearranging = false;
};

} // namespace kp::ui

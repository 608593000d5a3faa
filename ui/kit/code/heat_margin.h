#pragma once

#include "ui/kit/line_heat.h"

#include <QWidget>

class QsciScintilla;

namespace kp::ui {

/// A strip beside an editor with each profiled line's heat. Heat moves with its line, and is hidden while that line
/// reads otherwise than it did in the profile. It is a widget because Scintilla's margins take no painter.
class HeatMargin : public QWidget {
    Q_OBJECT

public:
    /// It uses the editor's markers `anchorMarker` and `selectionMarker`.
    explicit HeatMargin(QsciScintilla& editor);

    static constexpr int anchorMarker = 4;
    static constexpr int selectionMarker = 5;

    void setHeat(std::vector<LineHeat> heat);
    bool hasHeat() const { return !m_heat.empty(); }
    /// Takes a line's number in the profile, and gives its number in the editor; 0 where it has no heat now.
    int select(int profiledLine);
    /// For an editor's line, from 1. Null where it has none.
    const LineHeat* heatAt(int line) const;
    QRect cellOf(int line) const;

    QSize sizeHint() const override;

Q_SIGNALS:
    void lineClicked(const kp::ui::SourcePlace& profiledPlace);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;

private:
    void followLines();
    int lineAt(int y) const;
    QFont labelFont() const;

    QsciScintilla& m_editor;
    std::vector<std::pair<int, LineHeat>> m_heat;     ///< Each with the handle of the marker that follows its line.
    std::multimap<int, const LineHeat*> m_heatByLine; ///< Deleting lines can bring several together.
    int m_selected = 0;
};

} // namespace kp::ui

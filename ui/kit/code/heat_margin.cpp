#include "ui/kit/code/heat_margin.h"

#include "ui/kit/code/scintilla.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/theme/flat_style.h"
#include "ui/kit/theme/theme.h"

#include <QApplication>
#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

namespace kp::ui {
namespace {

long ask(const QsciScintilla& editor, unsigned message, long first = 0, long second = 0) {
    return editor.SendScintilla(message, static_cast<unsigned long>(first), second);
}

} // namespace

HeatMargin::HeatMargin(QsciScintilla& editor) : QWidget(&editor), m_editor(editor) {
    setAccessibleName(tr("Heat"));
    setAttribute(Qt::WA_OpaquePaintEvent);
    setCursor(Qt::PointingHandCursor);
    hide();
    editor.markerDefine(QsciScintilla::Invisible, anchorMarker);
    editor.markerDefine(QsciScintilla::Background, selectionMarker);
    followTheme(this, [this] {
        m_editor.setMarkerBackgroundColor(blend(theme().content, theme().accent, 0.11F), selectionMarker);
    });
    connect(&editor, &QsciScintillaBase::SCN_PAINTED, this, qOverload<>(&QWidget::update));
    connect(&editor, &QsciScintilla::linesChanged, this, &HeatMargin::followLines);
}

void HeatMargin::setHeat(std::vector<LineHeat> heat) {
    if (m_heat.empty() && heat.empty())
        return;
    select(0);
    m_editor.markerDeleteAll(anchorMarker);
    m_heat.clear();
    for (LineHeat& each : heat)
        m_heat.emplace_back(m_editor.markerAdd(each.place.line - 1, anchorMarker), std::move(each));
    followLines();
    setVisible(hasHeat());
}

int HeatMargin::select(int profiledLine) {
    if (std::exchange(m_selected, profiledLine) != 0)
        m_editor.markerDeleteAll(selectionMarker);
    update();
    for (const auto& [line, heat] : m_heatByLine) {
        if (heat->place.line == profiledLine && heatAt(line) == heat) {
            m_editor.markerAdd(line - 1, selectionMarker);
            return line;
        }
    }
    return 0;
}

const LineHeat* HeatMargin::heatAt(int line) const {
    const auto [first, last] = m_heatByLine.equal_range(line);
    const auto found = std::find_if(first, last, [&](const auto& each) {
        return each.second->source == SourceLines::tidied(m_editor.text(line - 1));
    });
    return found != last ? found->second : nullptr;
}

QRect HeatMargin::cellOf(int line) const {
    if (ask(m_editor, QsciScintillaBase::SCI_GETLINEVISIBLE, line - 1) == 0)
        return {};
    const int height = m_editor.textHeight(0);
    const long row = ask(m_editor, QsciScintillaBase::SCI_VISIBLEFROMDOCLINE, line - 1) - m_editor.firstVisibleLine();
    return {0, static_cast<int>(row) * height, width(), height};
}

QSize HeatMargin::sizeHint() const {
    return {QFontMetrics(labelFont()).horizontalAdvance("00.0×") + space::huge + space::tiny, 0};
}

bool HeatMargin::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    const auto& help = *static_cast<QHelpEvent*>(event);
    const int line = lineAt(help.y());
    const LineHeat* heat = heatAt(line);
    QToolTip::showText(help.globalPos(), heat != nullptr ? plainToolTip(heat->toolTip) : QString(), this, cellOf(line));
    return true;
}

void HeatMargin::paintEvent(QPaintEvent* /*event*/) {
    const Theme& colors = theme();
    QPainter painter(this);
    painter.fillRect(rect(), colors.content);
    const auto end = m_heatByLine.upper_bound(lineAt(height()));
    for (auto each = m_heatByLine.lower_bound(lineAt(0)); each != end; ++each) {
        const auto& [line, heat] = *each;
        if (heatAt(line) != heat || cellOf(line).isEmpty())
            continue;
        const QRect cell = cellOf(line).adjusted(space::small, 1, 0, -1);
        const QColor color = heat->isWasteful ? colors.heat : colors.info;
        const auto level = static_cast<float>(heat->level);
        const QRect bar(cell.topLeft(), QSize(std::max(3, qRound(heat->level * cell.width())), cell.height()));
        drawBox(painter, cell, translucent(color, heat->isWasteful ? 0.16F : 0.07F), Qt::transparent, 3);
        drawBox(painter, bar, translucent(color, (heat->isWasteful ? 0.3F : 0.14F) + 0.18F * level), Qt::transparent,
                3);
        if (heat->place.line == m_selected)
            drawBox(painter, cell, Qt::transparent, heat->isWasteful ? colors.warning : colors.accent, 3);
        QFont font = labelFont();
        font.setBold(heat->isWasteful);
        painter.setFont(font);
        painter.setPen(heat->isWasteful ? colors.text : colors.mutedText);
        painter.drawText(cell.adjusted(0, 0, -space::tiny, 0), Qt::AlignRight | Qt::AlignVCenter, heat->label);
    }
}

void HeatMargin::mousePressEvent(QMouseEvent* event) {
    if (const LineHeat* heat = heatAt(lineAt(event->pos().y())))
        Q_EMIT lineClicked(heat->place);
}

void HeatMargin::wheelEvent(QWheelEvent* event) {
    QApplication::sendEvent(m_editor.viewport(), event);
}

void HeatMargin::followLines() {
    m_heatByLine.clear();
    for (const auto& [handle, heat] : m_heat) {
        if (const int index = m_editor.markerLine(handle); index >= 0)
            m_heatByLine.emplace(index + 1, &heat);
    }
    update();
}

int HeatMargin::lineAt(int y) const {
    const int row = m_editor.firstVisibleLine() + y / m_editor.textHeight(0);
    return static_cast<int>(ask(m_editor, QsciScintillaBase::SCI_DOCLINEFROMVISIBLE, row)) + 1;
}

QFont HeatMargin::labelFont() const {
    QFont font = fontFor(TextRole::Caption);
    const auto zoom = static_cast<qreal>(ask(m_editor, QsciScintillaBase::SCI_GETZOOM));
    font.setPointSizeF(std::max(4.0, font.pointSizeF() - 1 + zoom));
    return font;
}

} // namespace kp::ui

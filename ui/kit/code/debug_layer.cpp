#include "ui/kit/code/debug_layer.h"

#include "ui/kit/code/code_view.h"
#include "ui/kit/theme/theme.h"

#include <QPainter>

namespace kp::ui {

namespace {

constexpr int breakpointMarker = 7;
constexpr int arrowMarker = 9;

} // namespace

DebugLayer::DebugLayer(CodeView& editor, int symbolMargin) : QObject(&editor), m_editor(editor) {
    editor.markerDefine(QsciScintilla::Circle, breakpointMarker);
    editor.markerDefine(QsciScintilla::RightTriangle, arrowMarker);
    editor.markerDefine(QsciScintilla::Background, lineMarker);
    editor.setMarginMarkerMask(symbolMargin,
                               editor.marginMarkerMask(symbolMargin) | (1 << breakpointMarker) | (1 << arrowMarker));
    for (const int margin : {0, symbolMargin})
        editor.setMarginSensitivity(margin, true);
    connect(&editor, &QsciScintilla::marginClicked, this,
            [this](int /*margin*/, int index, Qt::KeyboardModifiers keys) {
                if (keys.testFlag(Qt::ShiftModifier))
                    Q_EMIT conditionWanted(index + 1);
                else
                    toggleBreakpoint(index + 1);
            });
    followTheme(this, [this] { restyle(); });
}

void DebugLayer::toggleBreakpoint(int line) {
    if (!clearBreakpoint(line))
        setCondition(line, {});
}

void DebugLayer::setCondition(int line, const QString& condition) {
    clearBreakpoint(line);
    m_conditions[m_editor.markerAdd(line - 1, breakpointMarker)] = condition.trimmed();
    m_editor.viewport()->update();
}

bool DebugLayer::clearBreakpoint(int line) {
    m_editor.viewport()->update();
    return std::erase_if(m_conditions, [&](const auto& each) {
               const bool isOnLine = m_editor.markerLine(each.first) == line - 1;
               if (isOnLine)
                   m_editor.markerDeleteHandle(each.first);
               return isOnLine;
           }) > 0;
}

std::map<int, QString> DebugLayer::breakpoints() const {
    std::map<int, QString> lines;
    for (const auto& [handle, condition] : m_conditions) {
        if (const int index = m_editor.markerLine(handle); index >= 0)
            lines[index + 1] = condition;
    }
    return lines;
}

void DebugLayer::showPlace(int line, std::map<int, QString> values) {
    if (m_line == 0 && line == 0 && m_values.empty() && values.empty())
        return;
    m_line = line;
    m_values = std::move(values);
    for (const int marker : {arrowMarker, lineMarker}) {
        m_editor.markerDeleteAll(marker);
        if (line > 0)
            m_editor.markerAdd(line - 1, marker);
    }
    m_editor.viewport()->update();
}

void DebugLayer::paint(QPainter& painter) const {
    if (m_values.empty() && m_conditions.empty())
        return;
    const std::map<int, QString> conditions = breakpoints();
    QFont font = fontFor(TextRole::Code);
    font.setPointSizeF(
        std::max(6.0, font.pointSizeF() - 0.5 + static_cast<double>(m_editor.send(QsciScintillaBase::SCI_GETZOOM))));
    painter.setFont(font);
    painter.setRenderHint(QPainter::Antialiasing);
    const int right = m_editor.viewport()->width() - space::small;
    const int firstRow = m_editor.firstVisibleLine();
    const auto lineOfRow = [&](long row) {
        return static_cast<int>(m_editor.send(QsciScintillaBase::SCI_DOCLINEFROMVISIBLE, row)) + 1;
    };
    const int last =
        std::min(m_editor.lines(), lineOfRow(firstRow + m_editor.send(QsciScintillaBase::SCI_LINESONSCREEN)));
    for (int line = lineOfRow(firstRow); line <= last; ++line) {
        if (m_editor.send(QsciScintillaBase::SCI_GETLINEVISIBLE, line - 1) == 0)
            continue;
        const long end = m_editor.send(QsciScintillaBase::SCI_GETLINEENDPOSITION, line - 1);
        int left = static_cast<int>(m_editor.send(QsciScintillaBase::SCI_POINTXFROMPOSITION, 0, end)) + space::large;
        const auto top = static_cast<int>(m_editor.send(QsciScintillaBase::SCI_POINTYFROMPOSITION, 0, end));
        const auto drawTag = [&](const QString& text, const QColor& color) {
            if (text.isEmpty())
                return;
            const QString shown = painter.fontMetrics().elidedText(text, Qt::ElideRight,
                                                                   std::max(right - left, right / 3) - space::medium);
            const int width = painter.fontMetrics().horizontalAdvance(shown) + space::medium;
            // On a line that fills the editor, the value covers the line's end rather than go unseen.
            const QRect box(std::min(left, right - width), top + 1, width, m_editor.textHeight(0) - 2);
            painter.setPen(Qt::NoPen);
            painter.setBrush(blend(theme().content, color, 0.12F));
            painter.drawRoundedRect(box, 3, 3);
            painter.setPen(color);
            painter.drawText(box, Qt::AlignCenter, shown);
            left = box.right() + space::small;
        };
        if (const auto found = conditions.find(line); found != conditions.end() && !found->second.isEmpty())
            drawTag(tr("stop if %1").arg(found->second), theme().info);
        drawTag(valuesAt(line), line == m_line ? theme().accent : theme().mutedText);
    }
}

void DebugLayer::restyle() {
    for (const auto& [marker, color] :
         {std::pair(breakpointMarker, theme().info), std::pair(arrowMarker, theme().accent),
          std::pair(lineMarker, blend(theme().content, theme().accent, 0.16F))}) {
        m_editor.setMarkerBackgroundColor(color, marker);
        m_editor.setMarkerForegroundColor(color, marker);
    }
}

} // namespace kp::ui

#include "ui/kit/code/tint_layer.h"

#include "ui/kit/code/code_view.h"
#include "ui/kit/theme/theme.h"

#include <QPainter>

#include <numeric>

namespace kp::ui {

using Sci = QsciScintillaBase;

QColor tintColor(int tint, bool isLinked) {
    return translucent(tintBarColor(tint), isLinked ? 0.22F : 0.08F);
}

QColor tintBarColor(int tint) {
    // Neighbours differ in hue, and none is the red of an error.
    constexpr std::array<std::size_t, 6> series{1, 0, 4, 11, 9, 3};
    return theme().series.at(series.at(static_cast<std::size_t>(tint) % series.size()));
}

TintLayer::TintLayer(CodeView& editor) : QObject(&editor), m_editor(editor) {
    connect(&editor, &Sci::SCN_MODIFIED, this,
            [this](int position, int kind, const char* /*text*/, int /*length*/, int linesAdded) {
                if ((kind & (Sci::SC_MOD_INSERTTEXT | Sci::SC_MOD_DELETETEXT)) != 0 && linesAdded != 0)
                    followEdit(position, linesAdded);
            });
}

void TintLayer::startNumbering() {
    m_builtLines.resize(m_editor.lines());
    std::iota(m_builtLines.begin(), m_builtLines.end(), 1);
}

int TintLayer::builtLineOf(int line) const {
    if (m_builtLines.empty())
        return line;
    return line >= 1 && line <= std::ssize(m_builtLines) ? m_builtLines[line - 1] : 0;
}

int TintLayer::lineOf(int builtLine) const {
    if (m_builtLines.empty() || builtLine == 0)
        return builtLine;
    const auto found = std::find(m_builtLines.begin(), m_builtLines.end(), builtLine);
    return found != m_builtLines.end() ? static_cast<int>(found - m_builtLines.begin()) + 1 : 0;
}

void TintLayer::setTints(std::span<const LineTint> tints) {
    m_tints.clear();
    for (const LineTint& each : tints) {
        if (each.place.line > 0)
            m_tints.emplace(each.place.line, each.tint);
    }
    m_editor.viewport()->update();
}

void TintLayer::link(int builtLine) {
    if (std::exchange(m_linked, builtLine) != builtLine)
        m_editor.viewport()->update();
}

std::optional<int> TintLayer::tintAt(int line) const {
    const auto found = m_tints.find(builtLineOf(line));
    return found != m_tints.end() ? std::optional(found->second) : std::nullopt;
}

void TintLayer::paint(QPainter& painter, unsigned overridingMarkers) const {
    if (m_tints.empty() && m_linked == 0)
        return;
    constexpr int barWidth = 3;
    int left = 0;
    for (int margin = 0; margin < m_editor.margins(); ++margin)
        left += m_editor.marginWidth(margin);
    const int height = m_editor.textHeight(0);
    const QSize room = m_editor.viewport()->size();
    for (int row = 0; row * height < room.height(); ++row) {
        const int displayLine = m_editor.firstVisibleLine() + row;
        const auto index = static_cast<int>(m_editor.send(Sci::SCI_DOCLINEFROMVISIBLE, displayLine));
        if (index >= m_editor.lines() || m_editor.send(Sci::SCI_VISIBLEFROMDOCLINE, index) != displayLine)
            continue; // Beyond the text, or a message beneath a line.
        const std::optional<int> tint = tintAt(index + 1);
        const bool isLinked = m_linked != 0 && builtLineOf(index + 1) == m_linked;
        const QRect band(left, row * height, room.width() - left, height);
        if ((tint || isLinked) && (m_editor.markersAtLine(index) & overridingMarkers) == 0)
            painter.fillRect(band, tint ? tintColor(*tint, isLinked) : theme().selection());
        if (isLinked)
            painter.fillRect(left, band.top(), barWidth, height, tint ? tintBarColor(*tint) : theme().accent);
    }
}

void TintLayer::followEdit(long position, int linesAdded) {
    if (m_builtLines.empty())
        return;
    // Where only white space comes before the edit, the code of its line is what comes after.
    const long index = m_editor.send(Sci::SCI_LINEFROMPOSITION, position);
    const bool isBeforeCode = position <= m_editor.send(Sci::SCI_GETLINEINDENTPOSITION, index);
    const long first = std::min<long>(isBeforeCode ? index : index + 1, std::ssize(m_builtLines));
    const auto at = m_builtLines.begin() + first;
    if (linesAdded > 0)
        m_builtLines.insert(at, linesAdded, 0);
    else
        m_builtLines.erase(at, at + std::min<long>(-linesAdded, m_builtLines.end() - at));
}

} // namespace kp::ui

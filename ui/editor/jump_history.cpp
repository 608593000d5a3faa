#include "ui/editor/jump_history.h"

#include "ui/kit/code/source_editor.h"
#include "ui/model/workspace/document.h"

namespace kp::ui {

void JumpHistory::leave(const Document& document) {
    constexpr std::size_t mostStops = 100;
    for (const Stop& stop : std::exchange(m_forward, {}))
        release(stop);
    m_back.push_back(stopAt(document));
    if (m_back.size() > mostStops) {
        release(m_back.front());
        m_back.pop_front();
    }
}

std::optional<SourcePlace> JumpHistory::step(Direction direction, const Document& from) {
    std::deque<Stop>& stops = direction == Direction::Back ? m_back : m_forward;
    while (!stops.empty()) {
        SourcePlace place = release(stops.back());
        stops.pop_back();
        if (place.file != from.path() || place.line != from.editor()->cursorLine()) {
            (direction == Direction::Back ? m_forward : m_back).push_back(stopAt(from));
            return place;
        }
    }
    return std::nullopt;
}

void JumpHistory::clear() {
    m_back.clear();
    m_forward.clear();
}

JumpHistory::Stop JumpHistory::stopAt(const Document& document) {
    SourceEditor* editor = document.editor();
    int line = 0;
    int column = 0;
    editor->getCursorPosition(&line, &column);
    return {{document.path(), line + 1, column + 1}, editor, editor->markerAdd(line, SourceEditor::jumpMarker)};
}

SourcePlace JumpHistory::release(const Stop& stop) {
    SourcePlace place = stop.place;
    if (auto* editor = qobject_cast<SourceEditor*>(stop.editor)) {
        if (const int index = editor->markerLine(stop.marker); index >= 0)
            place.line = index + 1;
        editor->markerDeleteHandle(stop.marker);
    }
    return place;
}

} // namespace kp::ui

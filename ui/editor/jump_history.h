#pragma once

#include "ui/kit/source_lines.h"

#include <QPointer>

#include <deque>
#include <optional>

namespace kp::ui {

class Document;

/// The places that jumps have left, to go back and forward through. They move with edits while their file is open.
class JumpHistory {
public:
    enum class Direction { Back, Forward };

    /// Call it before a jump from the cursor of this document.
    void leave(const Document& document);
    /// Nothing at the end of the history.
    std::optional<SourcePlace> step(Direction direction, const Document& from);
    void clear();

private:
    struct Stop {
        SourcePlace place;
        QPointer<QObject> editor;
        int marker = 0;
    };

    static Stop stopAt(const Document& document);
    /// Frees its marker.
    static SourcePlace release(const Stop& stop);

    std::deque<Stop> m_back;
    std::deque<Stop> m_forward;
};

} // namespace kp::ui

#pragma once

#include <string>
#include <string_view>

namespace kp::ui {

/// Turns what was written for a terminal, in parts of any size, into plain lines. Escape sequences and control
/// characters are dropped, a carriage return starts its line afresh, and very long lines are broken.
class TerminalText {
public:
    struct Edit {
        bool clearsLine = false; ///< What the earlier parts put on the last line goes, before `text` is added.
        std::string text;
    };

    Edit add(std::string_view bytes);
    bool isAtLineStart() const { return m_column == 0; }

private:
    enum class Escape { None, Begun, Sequence };

    void put(char byte, Edit& edit);

    Escape m_escape = Escape::None;
    std::size_t m_column = 0; ///< In bytes.
    bool m_hasReturned = false;
};

} // namespace kp::ui

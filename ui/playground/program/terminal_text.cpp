#include "ui/playground/program/terminal_text.h"

#include <utility>

namespace kp::ui {

TerminalText::Edit TerminalText::add(std::string_view bytes) {
    Edit edit;
    edit.text.reserve(bytes.size());
    for (const char byte : bytes) {
        if (m_escape != Escape::None && byte != '\n') {
            const bool goesOn = m_escape == Escape::Begun ? byte == '[' : byte >= ' ' && byte < '@';
            m_escape = goesOn ? Escape::Sequence : Escape::None;
        } else if (byte == '\x1b') {
            m_escape = Escape::Begun;
        } else if (byte == '\r') {
            m_hasReturned = true;
        } else if (byte == '\n') {
            edit.text += byte;
            *this = {};
        } else if (byte == '\t' || static_cast<unsigned char>(byte) >= ' ') {
            put(byte, edit);
        }
    }
    return edit;
}

void TerminalText::put(char byte, Edit& edit) {
    if (std::exchange(m_hasReturned, false)) {
        edit.clearsLine = edit.clearsLine || m_column > edit.text.size();
        edit.text.resize(edit.text.size() - std::min(m_column, edit.text.size()));
        m_column = 0;
    }
    // Scintilla lays out a whole line to draw any of it.
    constexpr std::size_t longestLine = 500;
    const bool isInCharacter = (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U;
    if (m_column >= longestLine + (isInCharacter ? 3 : 0)) {
        edit.text += '\n';
        m_column = 0;
    }
    edit.text += byte;
    ++m_column;
}

} // namespace kp::ui

#pragma once

#include "ui/kit/code/code_view.h"
#include "ui/model/program/program_feed.h"
#include "ui/playground/program/terminal_text.h"

namespace kp::ui {

/// The latest few megabytes of what a program printed and was told. It follows the end unless the user scrolls away.
class TranscriptView : public TextView {
    Q_OBJECT

public:
    TranscriptView();

    void startAfresh();
    void add(const Utterance& utterance);
    /// Whether the last line is unfinished, as a question's is.
    bool endsWithPrompt() const { return !m_terminal.isAtLineStart(); }

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void insert(long position, std::string_view text, Voice voice);
    void dropOldLines();
    bool showsEnd() const;
    void scrollToEnd();

    TerminalText m_terminal;
};

} // namespace kp::ui

#pragma once

#include "ui/kit/code/scintilla.h"

namespace kp::ui {

/// PTX and SASS. Each line is read on its own, so a comment of several lines is coloured only on its first.
class AssemblyLexer : public QsciLexerCustom {
public:
    enum Style : char { Plain, Comment, Directive, Opcode, Modifier, Register, Number, String, Symbol, Punctuation };

    explicit AssemblyLexer(QObject* parent);

    const char* language() const override { return "GPU assembly"; }
    QString description(int style) const override;
    /// The view also gains help on opcodes.
    void setEditor(QsciScintilla* view) override;
    void styleText(int start, int end) override;

    void takeColorsFromTheme();

    /// Appends a Style for each byte of one line.
    static void styleLine(std::string_view line, std::string& styles);
};

} // namespace kp::ui

#pragma once

#include "ui/kit/code/scintilla.h"

namespace kp::ui {

/// C++ with CUDA's qualifiers, built-in variables and vector types.
class CudaLexer : public QsciLexerCPP {
public:
    explicit CudaLexer(QObject* parent);

    const char* keywords(int set) const override;
    void refreshProperties() override;

    void takeColorsFromTheme();
};

} // namespace kp::ui

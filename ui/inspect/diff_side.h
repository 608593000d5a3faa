#pragma once

#include "core/analysis/inspect/text_diff.h"
#include "ui/kit/code/code_view.h"

namespace kp::ui {

/// One text of a TextDiff, with its own line numbers and its differing rows tinted. Only rows that come into view are
/// decorated, so the length of the text does not matter.
class DiffSide : public TextView {
    Q_OBJECT

public:
    enum class Side { Left, Right };
    /// Scintilla's markers.
    enum Marker { Differs, Gap, Current };

    DiffSide(const QString& name, Syntax syntax, Side side);

    void showDiff(std::shared_ptr<const TextDiff> diff);
    /// Puts a bar beside these rows.
    void markCurrent(TextDiff::Run run);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    void restyleMarks();
    void decorate(int row);

    Side m_side;
    std::shared_ptr<const TextDiff> m_diff;
    std::vector<bool> m_isDecorated;
    std::vector<std::string_view> m_ownLines;
    std::vector<std::string_view> m_otherLines;
    TextDiff::Run m_current;
};

} // namespace kp::ui

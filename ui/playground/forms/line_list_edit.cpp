#include "ui/playground/forms/line_list_edit.h"

#include "core/base/text.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/theme/theme.h"

#include <QAbstractTextDocumentLayout>
#include <QScopedValueRollback>
#include <QTextBlock>

namespace kp::ui {

LineListEdit::LineListEdit(const QString& name, const QString& example) {
    setAccessibleName(name);
    setPlaceholderText(example);
    setFont(fontFor(TextRole::Code));
    setTabChangesFocus(true);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    viewport()->setAutoFillBackground(false); // Its square corners would cover the frame's round ones.
    setWordWrapMode(QTextOption::WrapAnywhere);
    document()->setDocumentMargin(5);
    connect(document()->documentLayout(), &QAbstractTextDocumentLayout::documentSizeChanged, this,
            &LineListEdit::fitHeight);
    connect(this, &QPlainTextEdit::textChanged, this, [this] {
        if (!m_isBeingSet)
            Q_EMIT edited();
    });
    fitHeight();
}

std::vector<std::string> LineListEdit::items() const {
    const std::string text = toPlainText().toStdString();
    std::vector<std::string> result;
    for (const std::string_view line : splitLines(text)) {
        if (!trim(line).empty())
            result.emplace_back(trim(line));
    }
    return result;
}

void LineListEdit::setItems(const std::vector<std::string>& items) {
    const QScopedValueRollback guard(m_isBeingSet, true);
    setPlainText(toQt(join(items, "\n")));
}

void LineListEdit::resizeEvent(QResizeEvent* event) {
    QPlainTextEdit::resizeEvent(event);
    fitHeight();
}

void LineListEdit::fitHeight() {
    constexpr int mostLines = 8;
    // A block counts as one line until it has been laid out.
    for (int block = 0; block < std::min(blockCount(), mostLines); ++block)
        blockBoundingRect(document()->findBlockByNumber(block));
    const int lines = std::clamp(document()->lineCount(), 1, mostLines);
    const int margins = 2 * (static_cast<int>(document()->documentMargin()) + frameWidth());
    setVerticalScrollBarPolicy(lines < mostLines ? Qt::ScrollBarAlwaysOff : Qt::ScrollBarAsNeeded);
    setFixedHeight(lines * (fontMetrics().lineSpacing() + 1) + margins + 1);
}

} // namespace kp::ui

#include "ui/playground/results/output_panel.h"

#include "ui/kit/code/code_view.h"
#include "ui/kit/widgets/placeholder.h"
#include "ui/kit/widgets/surface.h"

#include <QBoxLayout>

namespace kp::ui {
namespace {

std::string printedText(const RunResult& result) {
    std::string text = result.output;
    const auto appendOnNewLine = [&](const std::string& part) {
        if (!part.empty() && !text.empty() && !text.ends_with('\n'))
            text += '\n';
        text += part;
    };
    if (result.isOutputCut)
        appendOnNewLine("[" + describeCutOutput() + "]\n");
    appendOnNewLine(result.assertOutput);
    return text;
}

} // namespace

OutputPanel::OutputPanel()
    : m_text(new TextView(tr("Kernel output"), CodeView::Syntax::Plain)),
      m_placeholder(new Placeholder(m_text, "output")) {
    makeColumn(this, 0, {0, space::tiny, 0, 0})->addWidget(m_placeholder);
    showResult(nullptr);
}

void OutputPanel::showResult(const RunResult* result) {
    std::string text = result != nullptr ? printedText(*result) : std::string();
    if (text.empty())
        m_placeholder->showNote(result != nullptr ? tr("The kernel printed nothing") : tr("No output yet"),
                                tr("Text from printf and failed asserts appears here."));
    else
        m_placeholder->showContent();
    m_text->display(std::move(text));
}

} // namespace kp::ui

#include "ui/playground/results/output_panel.h"

#include "ui/kit/code/code_view.h"
#include "ui/kit/widgets/link.h"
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

OutputPanel::OutputPanel() : m_text(new TextView(tr("Kernel output"), CodeView::Syntax::Plain)) {
    auto* who = new Link(tr("Debug this line of output"));
    who->setWords(tr("Which thread printed the line at the cursor?"));
    who->setToolTip(tr("A double click on a line does the same"));
    auto* content = new QWidget;
    QBoxLayout* row = makeRow(nullptr, 0, padding(space::medium, space::tiny));
    row->addWidget(who);
    row->addStretch();
    QBoxLayout* column = makeColumn(content);
    column->addWidget(m_text, 1);
    column->addLayout(row);
    m_placeholder = new Placeholder(content, "output");
    connect(who, &Link::clicked, this, &OutputPanel::chooseLine);
    connect(m_text, &QsciScintillaBase::SCN_DOUBLECLICK, this, &OutputPanel::chooseLine, Qt::QueuedConnection);

    makeColumn(this, 0, {0, space::tiny, 0, 0})->addWidget(m_placeholder);
    showResult(nullptr);
}

void OutputPanel::chooseLine() {
    if (const auto line = PrintedLine::in(*m_text))
        Q_EMIT lineChosen(*line);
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

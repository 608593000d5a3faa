#include "ui/playground/results/log_panel.h"

#include "ui/kit/code/code_view.h"
#include "ui/kit/widgets/controls.h"
#include "ui/kit/widgets/placeholder.h"
#include "ui/kit/widgets/surface.h"
#include "ui/playground/results/problem_list.h"

#include <QBoxLayout>
#include <QButtonGroup>
#include <QToolButton>

namespace kp::ui {

LogPanel::LogPanel()
    : m_problems(new ProblemList(tr("Diagnostics"))), m_placeholder(new Placeholder(m_problems, "good")),
      m_compilerLog(new TextView(tr("Compiler log"), CodeView::Syntax::Plain)),
      m_jitLog(new TextView(tr("JIT log"), CodeView::Syntax::Plain)), m_pages(new QButtonGroup(this)) {
    auto* stack = new QStackedWidget;
    QBoxLayout* bar = makeRow(nullptr, space::tiny, {space::medium, 6, space::medium, space::tiny});
    const auto addPage = [&](Page page, QWidget* widget, const QString& title) {
        QToolButton* button = makeToggle(title, tr("Show: %1").arg(title));
        button->setToolTip({});
        m_pages->addButton(button, page);
        bar->addWidget(button);
        stack->addWidget(widget);
    };
    addPage(Problems, m_placeholder, tr("Problems"));
    addPage(CompilerLog, m_compilerLog, tr("Compiler log"));
    addPage(JitLog, m_jitLog, tr("JIT log"));
    bar->addStretch();
    m_pages->button(Problems)->setChecked(true);

    QBoxLayout* column = makeColumn(this);
    column->addLayout(bar);
    column->addWidget(stack, 1);
    connect(m_pages, &QButtonGroup::idClicked, stack, &QStackedWidget::setCurrentIndex);
    connect(m_problems, &ProblemList::placeChosen, this, &LogPanel::placeChosen);
    showCompile(std::nullopt);
    showJitLog({});
}

void LogPanel::showCompile(const std::optional<BuildResult>& result) {
    m_problems->setProblems(result ? problemsOf(result->diagnostics) : std::vector<Problem>());
    m_compilerLog->display(result ? result->log : std::string());
    if (!result)
        m_placeholder->showNote(tr("Nothing compiled yet"), tr("Errors and warnings appear here."));
    else if (!result->diagnostics.empty())
        m_placeholder->showContent();
    else if (result->build)
        m_placeholder->showNote(tr("No problems"), tr("The source compiled without errors or warnings."));
    else
        m_placeholder->showNote(tr("The compile failed"), tr("The compiler log says why."));
}

void LogPanel::showJitLog(const std::string& log) {
    m_jitLog->display(log);
    m_pages->button(JitLog)->setHidden(log.empty());
    if (log.empty() && m_pages->checkedId() == JitLog)
        m_pages->button(Problems)->click();
}

} // namespace kp::ui

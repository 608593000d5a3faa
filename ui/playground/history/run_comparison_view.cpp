#include "ui/playground/history/run_comparison_view.h"

#include "ui/inspect/diff_view.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/widgets/controls.h"
#include "ui/kit/widgets/label.h"
#include "ui/kit/widgets/surface.h"
#include <QBoxLayout>
#include <QComboBox>
#include <QPushButton>

namespace kp::ui {

RunComparisonView::RunComparisonView()
    : m_title(new Label({}, TextRole::Strong)), m_facts(new Label({}, TextRole::Body, Tone::Muted)),
      m_chooser(makeChooser(tr("Text to compare"), 16)), m_diff(new DiffView(tr("Text"), CodeView::Syntax::Code)) {
    QPushButton* back = makeButton(tr("All runs"), "left");
    m_facts->setAccessibleName(tr("What differs"));
    QBoxLayout* bar = makeRow(nullptr, space::medium, {space::medium, 6, space::medium, 2});
    bar->addWidget(back);
    bar->addWidget(m_title);
    bar->addWidget(m_facts->wrapped(), 1);
    bar->addWidget(m_chooser);
    QBoxLayout* column = makeColumn(this);
    column->addLayout(bar);
    column->addWidget(m_diff, 1);
    connect(back, &QPushButton::clicked, this, &RunComparisonView::closed);
    connect(m_chooser, &QComboBox::activated, this, &RunComparisonView::showText);
}

void RunComparisonView::display(std::int64_t left, std::int64_t right, RunComparison comparison) {
    m_title->setText(tr("Run %1 → run %2").arg(left).arg(right));
    QStringList facts;
    for (const Difference& fact : comparison.facts) {
        if (fact.differs())
            facts << toQt(fmt::format("{}: {} → {}", fact.name, fact.left.empty() ? "none" : fact.left,
                                      fact.right.empty() ? "none" : fact.right));
    }
    m_facts->setText(facts.isEmpty() ? tr("The same launch, verdict and resources") : facts.join("  ·  "));
    m_texts = std::move(comparison.texts);
    std::stable_partition(m_texts.begin(), m_texts.end(), [](const Difference& text) { return text.differs(); });
    m_chooser->clear();
    for (const Difference& text : m_texts)
        m_chooser->addItem((text.differs() ? "%1" : tr("%1 (the same)")).arg(toQt(text.name)));
    showText();
}

void RunComparisonView::showText() {
    const Difference& text = m_texts.at(static_cast<std::size_t>(m_chooser->currentIndex()));
    m_diff->display([text](const std::stop_token& /*stop*/) { return std::pair(text.left, text.right); });
}

} // namespace kp::ui

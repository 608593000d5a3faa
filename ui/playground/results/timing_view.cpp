#include "ui/playground/results/timing_view.h"

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/device/statistics.h"
#include "core/report/result_plots.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/widgets/controls.h"
#include "ui/kit/widgets/expression_field.h"
#include "ui/kit/widgets/label.h"
#include "ui/kit/widgets/placeholder.h"
#include "ui/kit/widgets/plot_view.h"
#include "ui/kit/widgets/surface.h"
#include "ui/playground/results/bar_list.h"
#include <QBoxLayout>
#include <QScrollArea>
#include <QToolButton>

namespace kp::ui {
namespace {

/// A figure and its smaller unit on one baseline.
QBoxLayout* makeFigureRow(Label* number, Label* unit) {
    unit->setContentsMargins(0, 0, 0, number->fontMetrics().descent() - unit->fontMetrics().descent());
    QBoxLayout* row = makeRow(nullptr, 6);
    row->addWidget(number, 0, Qt::AlignBottom);
    row->addWidget(unit, 0, Qt::AlignBottom);
    return row;
}

} // namespace

TimingView::TimingView()
    : m_subject(new Label({}, TextRole::Caption, Tone::Faint)), m_median(new Label({}, TextRole::Headline)),
      m_unit(new Label({}, TextRole::Figure, Tone::Muted)), m_spread(new Label),
      m_range(new Label({}, TextRole::Caption, Tone::Faint)), m_method(new Label({}, TextRole::Caption, Tone::Faint)),
      m_histogram(new PlotView(tr("Histogram of the timed launches"))), m_roofline(new PlotView(tr("Roofline"))),
      m_showsRoofline(makeToggle(tr("Roofline"), tr("Show the roofline"))),
      m_showsCounters(makeToggle(tr("Counters"), tr("Read the hardware counters"))),
      m_steps(new BarList(tr("Time of each step"), formatMicroseconds)) {
    m_median->setAccessibleName(tr("Median time"));
    QBoxLayout* spread = makeColumn(nullptr, 2);
    spread->addStretch();
    spread->addWidget(m_spread->elided());
    spread->addWidget(m_range->elided());
    spread->addSpacing(6);
    QBoxLayout* headline = makeFigureRow(m_median, m_unit);
    headline->addSpacing(space::medium);
    headline->addLayout(spread, 1);

    QBoxLayout* rates = makeRow(nullptr, space::large);
    rates->addLayout(makeRate(m_bandwidth, SetupField::BytesMoved, tr("Bandwidth"), tr("Bytes per launch")), 1);
    rates->addLayout(makeRate(m_arithmetic, SetupField::Flops, tr("Arithmetic rate"), tr("FLOPs per launch")), 1);

    auto* figures = new QWidget;
    figures->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    QBoxLayout* left = makeColumn(figures);
    left->addWidget(m_subject->elided());
    left->addLayout(headline);
    left->addSpacing(space::medium);
    left->addLayout(rates);

    left->addStretch();

    auto* content = new QWidget;
    QBoxLayout* top = makeRow(nullptr, space::huge);
    top->addWidget(figures, 1);
    top->addWidget(m_histogram, 1);
    top->addWidget(m_steps, 1);
    top->addWidget(m_roofline, 1);
    for (PlotView* plot : {m_histogram, m_roofline}) {
        plot->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
        plot->setFocusPolicy(Qt::NoFocus);
    }
    showChosenChart();
    connect(m_showsRoofline, &QToolButton::toggled, this, [this] {
        showChosenChart();
        Q_EMIT chartChanged();
    });
    m_column = makeColumn(content, space::tiny, padding(20, space::medium));
    m_column->addLayout(top, 1);
    QBoxLayout* bottom = makeRow(nullptr, space::large);
    bottom->addWidget(m_method->wrapped(), 1);
    bottom->addWidget(m_showsCounters, 0, Qt::AlignBottom);
    bottom->addWidget(m_showsRoofline, 0, Qt::AlignBottom);
    m_column->addLayout(bottom);

    m_placeholder = new Placeholder(makeScrolling(content, Layer::Content), "timer");
    makeColumn(this)->addWidget(m_placeholder);
}

void TimingView::showTiming(const Timing& timing, const QString& subject) {
    const Statistics statistics = summarize(timing.samplesUs);
    const Quantity median = durationQuantity(statistics.median);
    m_medianUs = statistics.median;
    m_subject->setText(subject);
    m_median->setText(toQt(median.number));
    m_median->setAccessibleDescription(toQt(median.text()));
    m_unit->setText(toQt(median.unit));
    m_spread->setText(tr("median of %1, ± %2%")
                          .arg(toQt(counted(timing.samplesUs.size(), "sample")))
                          .arg(100 * statistics.relativeSpread(), 0, 'f', 1));
    m_spread->setToolTip(tr("The spread is half the interquartile range"));
    m_range->setText(
        tr("fastest %1, slowest %2")
            .arg(toQt(formatMicroseconds(statistics.minimum)), toQt(formatMicroseconds(statistics.maximum))));
    m_method->setText(toQt(describeMethod(timing)));
    m_method->setTone(timing.fallbackReason.empty() ? Tone::Faint : Tone::Warning);
    m_hasSteps = timing.stepsUs.size() > 1;
    m_steps->display(m_stepNames, timing.stepsUs);
    showChosenChart();
    m_histogram->display(timesPlot(timing.samplesUs));
    setFigureTone(Tone::Normal);
    showRates();
    m_placeholder->showContent();
}

void TimingView::showChosenChart() {
    const bool isRoofline = m_showsRoofline->isChecked();
    m_roofline->setHidden(!isRoofline);
    m_steps->setHidden(isRoofline || !m_hasSteps);
    m_histogram->setHidden(isRoofline || m_hasSteps);
}

bool TimingView::showsRoofline() const {
    return hasFigures() && m_showsRoofline->isChecked();
}

void TimingView::setCountersView(QWidget* view) {
    m_column->addWidget(view, 3);
    view->hide();
    connect(m_showsCounters, &QToolButton::toggled, this, [this, view](bool isChecked) {
        view->setVisible(isChecked);
        Q_EMIT chartChanged();
        Q_EMIT countersToggled(isChecked);
    });
}

bool TimingView::showsCounters() const {
    return hasFigures() && m_showsCounters->isChecked();
}

void TimingView::showOutdated(const QString& subject) {
    m_subject->setText(subject);
    setFigureTone(Tone::Faint);
}

void TimingView::showInstead(QWidget* page) {
    m_medianUs.reset();
    if (m_placeholder->indexOf(page) < 0)
        m_placeholder->addWidget(page);
    m_placeholder->setCurrentWidget(page);
}

Placeholder& TimingView::showNothing(const QString& title, const QString& advice) {
    m_medianUs.reset();
    m_placeholder->showNote(title, advice);
    return *m_placeholder;
}

void TimingView::showFormula(SetupField field, const WorkFormula& formula) {
    Rate& rate = field == SetupField::Flops ? m_arithmetic : m_bandwidth;
    rate.amount = formula.amount;
    rate.formula->setTyped(toQt(formula.typed));
    rate.formula->setGuess(formula.typed.empty() ? toQt(formula.guess) : QString());
    rate.formula->setProblem(toQt(formula.problem));
    rate.note->setText(formula.problem.empty() ? rate.formula->accessibleName() : toQt(formula.problem));
    rate.note->setTone(formula.problem.empty() ? Tone::Faint : Tone::Danger);
    showRates();
}

QLayout* TimingView::makeRate(Rate& rate, SetupField field, const QString& name, const QString& formulaName) {
    rate.number = new Label({}, TextRole::Figure);
    rate.number->setAccessibleName(name);
    rate.unitLabel = new Label({}, TextRole::Body, Tone::Muted);
    rate.note = new Label(formulaName, TextRole::Caption, Tone::Faint);
    rate.formula = new ExpressionField(formulaName);
    rate.formula->setBlankMeaning(tr("such as 2 * n"));
    connect(rate.formula, &QLineEdit::textEdited, this,
            [this, field](const QString& text) { Q_EMIT formulaEdited(field, text); });

    QBoxLayout* figure = makeFigureRow(rate.number, rate.unitLabel);
    figure->addStretch();
    QBoxLayout* column = makeColumn(nullptr, space::tiny);
    column->addLayout(figure);
    column->addWidget(rate.formula);
    column->addWidget(rate.note->elided());
    return column;
}

void TimingView::showRates() {
    for (const Rate* rate : {&m_bandwidth, &m_arithmetic}) {
        const Quantity shown = rate->amount && m_medianUs && *m_medianUs > 0
                                   ? rateQuantity(*rate->amount / *m_medianUs * 1e6, rate->unit)
                                   : Quantity{"–", 'G' + rate->unit};
        rate->number->setText(toQt(shown.number));
        rate->number->setAccessibleDescription(toQt(shown.text()));
        rate->unitLabel->setText(toQt(shown.unit));
    }
}

void TimingView::setFigureTone(Tone tone) {
    for (Label* label : {m_median, m_spread, m_bandwidth.number, m_arithmetic.number})
        label->setTone(tone);
}

} // namespace kp::ui

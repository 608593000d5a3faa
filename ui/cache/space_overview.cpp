#include "ui/cache/space_overview.h"

#include "core/base/text.h"
#include "core/base/units.h"
#include "ui/cache/cache_library.h"
#include "ui/cache/cache_model.h"
#include "ui/cache/cache_text.h"
#include "ui/cache/space_chart.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/widgets/controls.h"
#include "ui/kit/widgets/label.h"

#include <QGridLayout>
#include <QToolButton>

namespace kp::ui {
namespace {

double percent(std::uint64_t part, std::uint64_t whole) {
    return 100.0 * static_cast<double>(part) / static_cast<double>(whole);
}

QString percentText(double value) {
    return value > 0 && value < 1 ? "<1%" : QString::number(value, 'f', 0) + '%';
}

QString savedTimeText(double milliseconds) {
    const double minutes = milliseconds / 60'000;
    if (minutes < 2)
        return toQt(formatMilliseconds(milliseconds));
    return minutes < 120 ? SpaceOverview::tr("%1 min").arg(minutes, 0, 'f', 0)
                         : SpaceOverview::tr("%1 h").arg(minutes / 60, 0, 'f', 1);
}

/// A bar that sets `condition` of the filter to `value`, or clears it.
template <typename Value>
ChartBar barFor(CacheModel& model, std::optional<Value> CacheFilter::*condition, const Value& value,
                const QString& name, const ChartSlice& slice) {
    return {name, name, slice, model.query().filter.*condition == value, [&model, condition, value] {
                model.changeQuery([&](CacheQuery& query) {
                    std::optional<Value>& chosen = query.filter.*condition;
                    chosen = chosen == value ? std::nullopt : std::optional(value);
                });
            }};
}

/// By their unfiltered sizes, so that no bar moves under the pointer.
std::vector<ChartBar> largestFirst(std::vector<ChartBar> bars) {
    std::erase_if(bars, [](const ChartBar& bar) { return bar.slice.unfiltered.entries == 0; });
    std::ranges::stable_sort(bars, std::greater(), [](const ChartBar& bar) { return bar.slice.unfiltered.bytes; });
    return bars;
}

} // namespace

SpaceOverview::SpaceOverview(const CacheLibrary& library, CacheModel& model)
    : Surface(Layer::Content, Qt::BottomEdge), m_library(library), m_model(model),
      m_byTool(new SpaceChart(tr("By tool"), Qt::Horizontal, 98)),
      m_byTarget(new SpaceChart(tr("By target"), Qt::Horizontal, 84)),
      m_byAge(new SpaceChart(tr("By last use"), Qt::Vertical)) {
    setAccessibleName(tr("Space overview"));
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    QToolButton* edit = makeIconButton(tr("Change the budget"), "edit");
    edit->setFixedSize(22, 22);
    connect(edit, &QToolButton::clicked, this, &SpaceOverview::budgetClicked);

    auto* figures = new QWidget;
    figures->setFixedWidth(290);
    auto* grid = new QGridLayout(figures);
    grid->setContentsMargins({});
    grid->setSpacing(space::medium);
    grid->addLayout(makeFigure(m_total, tr("All caches")), 0, 0);
    grid->addLayout(makeFigure(m_waste, tr("Duplicates")), 0, 1);
    grid->addLayout(makeFigure(m_hitRate, tr("Kernelpad hit rate")), 1, 0);
    grid->addLayout(makeFigure(m_budget, tr("Kernelpad budget"), edit), 1, 1);
    grid->setColumnStretch(0, 1);
    grid->setColumnStretch(1, 1);

    QBoxLayout* row = makeRow(this, space::large, {space::large, space::medium, space::medium, space::medium});
    row->addWidget(figures);
    row->addWidget(m_byTool, 30);
    row->addWidget(m_byTarget, 28);
    row->addWidget(m_byAge, 37);

    connect(&library, &CacheLibrary::statusChanged, this, &SpaceOverview::showFigures);
    connect(&model, &CacheModel::modelReset, this, &SpaceOverview::showFigures);
    connect(&model, &CacheModel::modelReset, this, &SpaceOverview::showCharts);
    connect(&model, &CacheModel::queryChanged, this, &SpaceOverview::showCharts);
    showFigures();
    showCharts();
}

void SpaceOverview::resizeEvent(QResizeEvent* /*event*/) {
    constexpr int narrowestForAll = 1180;
    m_byTarget->setVisible(width() >= narrowestForAll);
}

void SpaceOverview::Figure::show(const QString& figure, const QString& remark) const {
    number->setText(figure);
    number->setAccessibleDescription(figure + ", " + remark);
    note->setText(remark);
}

QLayout* SpaceOverview::makeFigure(Figure& figure, const QString& name, QWidget* button) {
    figure = {new Label({}, TextRole::Figure), (new Label({}, TextRole::Caption, Tone::Faint))->elided()};
    figure.number->setAccessibleName(name);
    figure.note->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    QBoxLayout* row = makeRow(nullptr, space::tiny);
    row->addWidget(figure.number);
    if (button != nullptr)
        row->addWidget(button);
    row->addStretch();
    QBoxLayout* column = makeColumn(nullptr);
    column->addWidget(new Label(name, TextRole::Caption, Tone::Muted));
    column->addLayout(row);
    column->addWidget(figure.note);
    column->addStretch();
    return column;
}

void SpaceOverview::showFigures() {
    const CacheListing& listing = m_model.listing();
    const CacheSnapshot& snapshot = *listing.snapshot;
    m_total.show(sizeText(snapshot.all.bytes), entriesText(snapshot.all.entries));
    m_waste.show(sizeText(snapshot.extraCopies.bytes),
                 snapshot.extraCopies.entries == 0
                     ? tr("none found")
                     : toQt(counted(snapshot.extraCopies.entries, "extra copy", "extra copies")));

    const CacheUsage& usage = m_library.status().usage;
    if (usage.hits + usage.misses == 0)
        m_hitRate.show("–", tr("nothing compiled yet"));
    else
        m_hitRate.show(percentText(percent(usage.hits, usage.hits + usage.misses)),
                       usage.hits == 0 ? tr("no time saved yet")
                                       : tr("%1 saved").arg(savedTimeText(usage.millisecondsSaved)));
    m_hitRate.number->setToolTip(toQt(counted(usage.hits, "hit") + ", " + counted(usage.misses, "miss", "misses")));

    // It names the limit that is nearer.
    const CacheBudget& budget = m_library.status().budget;
    const Amount own = snapshot.amountIn(m_library.ownRoot());
    const double ofBytes = budget.bytes == 0 ? -1 : percent(own.bytes, budget.bytes);
    const double ofEntries = budget.entries == 0 ? -1 : percent(own.entries, budget.entries);
    const double used = std::max(ofBytes, ofEntries);
    if (used < 0)
        m_budget.show(tr("None"), tr("%1 used").arg(sizeText(own.bytes)));
    else
        m_budget.show(percentText(used),
                      tr("of %1").arg(ofBytes >= ofEntries ? sizeText(budget.bytes) : entriesText(budget.entries)));
    m_budget.number->setTone(used > 100 ? Tone::Warning : Tone::Normal);
}

void SpaceOverview::showCharts() {
    const CacheListing& listing = m_model.listing();
    std::vector<ChartBar> tools;
    for (std::size_t index = 0; index < toolCount; ++index) {
        const auto tool = static_cast<Tool>(index);
        tools.push_back(barFor(m_model, &CacheFilter::tool, tool, toolName(tool), listing.byTool.at(index)));
    }
    m_byTool->setBars(largestFirst(std::move(tools)));

    std::vector<ChartBar> targets;
    for (std::size_t index = 0; index < listing.byTarget.size(); ++index) {
        const std::string& target = listing.snapshot->targets[index];
        targets.push_back(barFor(m_model, &CacheFilter::target, target, targetName(target), listing.byTarget[index]));
    }
    m_byTarget->setBars(largestFirst(std::move(targets)));

    std::vector<ChartBar> ages;
    for (std::size_t band = 0; band < ageBands.size(); ++band) {
        ages.push_back(barFor(m_model, &CacheFilter::ageBand, band, ageBandName(band), listing.byAge.at(band)));
        ages.back().label = ageBandLabel(band);
    }
    m_byAge->setBars(std::move(ages));
}

} // namespace kp::ui

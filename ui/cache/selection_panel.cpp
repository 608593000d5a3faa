#include "ui/cache/selection_panel.h"

#include "ui/cache/cache_text.h"
#include "ui/kit/widgets/controls.h"
#include "ui/kit/widgets/label.h"

#include <QBoxLayout>
#include <QToolButton>

namespace kp::ui {

SelectionPanel::SelectionPanel(const QList<QAction*>& actions) : SidePanel(tr("Selection")) {
    footer().addStretch();
    for (QAction* action : actions)
        footer().addWidget(makeActionButton(action));
}

void SelectionPanel::showItems(const ItemSet& items) {
    ToolAmounts amounts;
    std::array<Amount, enumNames(EntryState{}).size()> byState;
    Amount pinned;
    std::int64_t oldest = std::numeric_limits<std::int64_t>::max();
    std::int64_t newest = 0;
    for (const Slot slot : items.slots) {
        const ItemFacts& facts = items.snapshot->facts[slot];
        amounts.add(static_cast<Tool>(facts.tool), facts.bytes);
        byState.at(facts.state).add(facts.bytes);
        if (facts.isPinned)
            pinned.add(facts.bytes);
        oldest = std::min(oldest, facts.lastUsedAt);
        newest = std::max(newest, facts.lastUsedAt);
    }

    clearLayout(&body());
    addFigure(body(), amountText(amounts.all));
    addToolAmounts(body(), amounts);
    body().addSpacing(space::small);
    const auto remark = [this](Tone tone, const QString& name, const Amount& amount) {
        if (amount.entries > 0)
            addRemark(body(), tone, name + ": " + amountText(amount));
    };
    for (const EntryState state : {EntryState::Stale, EntryState::Damaged})
        remark(stateTone(state), stateName(state), byState.at(static_cast<std::size_t>(state)));
    remark(Tone::Info, tr("Pinned"), pinned);
    const QString used = ageText(oldest) == ageText(newest)
                             ? tr("Last used %1.").arg(ageText(newest))
                             : tr("Last used between %1 and %2.").arg(ageText(oldest), ageText(newest));
    body().addWidget(
        (new Label(used + ' ' + tr("Select exactly two to compare them."), TextRole::Body, Tone::Faint))->wrapped());
    body().addStretch();
}

} // namespace kp::ui

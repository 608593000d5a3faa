#include "ui/cache/purge_panel.h"

#include "core/base/text.h"
#include "core/base/units.h"
#include "ui/cache/cache_text.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/theme/flat_style.h"
#include "ui/kit/widgets/controls.h"
#include "ui/kit/widgets/form_row.h"
#include "ui/kit/widgets/label.h"
#include "ui/model/session/machine.h"

#include <QButtonGroup>
#include <QComboBox>
#include <QGridLayout>
#include <QLineEdit>
#include <QPointer>
#include <QPushButton>
#include <QRadioButton>

namespace kp::ui {
namespace {

constexpr int tickMilliseconds = 100;
constexpr std::size_t mostFailures = 50;

QLineEdit* makeField(const QString& name, const QString& text, const QString& examples) {
    auto* field = new QLineEdit(text);
    field->setAccessibleName(name);
    field->setToolTip(examples);
    return field;
}

} // namespace

PurgePanel::PurgePanel(Machine& machine)
    : SidePanel(tr("Purge")), m_machine(machine), m_kinds(new QButtonGroup(this)),
      m_age(makeField(tr("Time unused"), "30d", tr("Such as 12h, 30d or 2w"))),
      m_state(makeChooser(tr("State to purge"), 12)),
      m_size(makeField(tr("Size to keep"), "1 GiB", tr("Such as 500 MiB or 2 GB"))),
      m_scope(new Label({}, TextRole::Caption, Tone::Faint)), m_choices(makeChoices()),
      m_verdict(makeColumn(nullptr, 6)), m_progress(new ProgressLine(tr("Purge progress"))),
      m_cancel(makeButton(tr("Cancel"))), m_remove(makePrimaryButton(tr("Remove"), "trash")),
      m_stop(makeButton(tr("Stop"), "stop")) {
    m_remove->setProperty(destructiveProperty, true);
    body().addWidget(m_choices);
    body().addLayout(m_verdict);
    body().addStretch();
    footer().addWidget(m_progress, 1);
    footer().addStretch();
    for (QPushButton* button : {m_stop, m_cancel, m_remove})
        footer().addWidget(button);

    m_tick.setInterval(tickMilliseconds);
    connect(&m_tick, &QTimer::timeout, this, &PurgePanel::showProgress);
    connect(m_kinds, &QButtonGroup::idClicked, this, &PurgePanel::preview);
    connect(m_cancel, &QPushButton::clicked, this, &SidePanel::closeRequested);
    connect(m_remove, &QPushButton::clicked, this, &PurgePanel::confirm);
    connect(m_stop, &QPushButton::clicked, this, [this] { m_removing.cancel(); });
    connect(this, &SidePanel::closeRequested, this, [this] {
        m_previewing.cancel();
        m_preview = nullptr;
        m_offer = {};
    });
}

void PurgePanel::start(PurgeOffer offer, PurgeKind kind) {
    if (m_stage == Stage::Removing)
        return;
    setStage(Stage::Choosing);
    m_kinds->button(static_cast<int>(kind))->setChecked(true);
    setFocusProxy(m_kinds->checkedButton());
    revise(std::move(offer));
}

void PurgePanel::revise(PurgeOffer offer) {
    if (m_stage != Stage::Choosing)
        return;
    m_offer = std::move(offer);
    const std::size_t shown = m_offer.shown.slots.size();
    const bool isFiltered = shown < m_offer.shown.snapshot->all.entries;
    m_kinds->button(static_cast<int>(PurgeKind::Shown))
        ->setText(isFiltered ? tr("All that are shown") : tr("Everything"));
    m_scope->setText(isFiltered ? tr("From the %1 that the filter shows").arg(entriesText(shown))
                                : tr("From every cache. Filter the table to narrow it."));
    preview();
}

QWidget* PurgePanel::makeChoices() {
    m_state->addItems({tr("Stale or damaged"), stateName(EntryState::Stale), stateName(EntryState::Damaged)});
    auto* choices = new Surface(Layer::Panel, Qt::BottomEdge);
    auto* grid = new QGridLayout(choices);
    grid->setContentsMargins(0, 0, 0, 10);
    grid->setVerticalSpacing(2);
    grid->setHorizontalSpacing(space::large);
    grid->setColumnStretch(1, 1);
    grid->addWidget(m_scope->elided(), 0, 0, 1, 2);
    const auto add = [&](PurgeKind kind, const QString& text, QWidget* field = nullptr) {
        auto* button = new QRadioButton(text);
        button->setMinimumHeight(controlHeight);
        m_kinds->addButton(button, static_cast<int>(kind));
        const int row = grid->rowCount();
        grid->addWidget(button, row, 0);
        if (field != nullptr) {
            field->setFixedWidth(156);
            grid->addWidget(field, row, 1, Qt::AlignLeft);
        }
        return button;
    };
    add(PurgeKind::Selected, tr("The selection"));
    add(PurgeKind::Shown, tr("Everything"));
    add(PurgeKind::ExtraCopies, tr("Extra copies"));
    connect(m_age, &QLineEdit::textEdited, add(PurgeKind::Unused, tr("Unused for"), m_age), &QRadioButton::click);
    connect(m_state, &QComboBox::activated, add(PurgeKind::InState, tr("Those that are"), m_state),
            &QRadioButton::click);
    connect(m_size, &QLineEdit::textEdited, add(PurgeKind::DownTo, tr("The oldest, down to"), m_size),
            &QRadioButton::click);
    return choices;
}

void PurgePanel::setStage(Stage stage) {
    m_stage = stage;
    m_choices->setVisible(stage == Stage::Choosing);
    m_remove->setVisible(stage == Stage::Choosing);
    m_stop->setVisible(stage == Stage::Removing);
    m_progress->setVisible(stage == Stage::Removing);
    m_cancel->setVisible(stage != Stage::Removing);
    m_cancel->setText(stage == Stage::Choosing ? tr("Cancel") : tr("Done"));
    m_cancel->setAccessibleName(m_cancel->text());
    setClosable(stage != Stage::Removing);
    if (stage != Stage::Choosing) {
        setFocusProxy(stage == Stage::Removing ? m_stop : m_cancel);
        setFocus();
    }
}

CacheFilter PurgePanel::filterFor(PurgeKind kind) const {
    if (kind == PurgeKind::Unused)
        return {.unusedFor = parseAge(withoutSpaces(m_age->text().toStdString()))};
    if (kind == PurgeKind::InState && m_state->currentIndex() > 0)
        return {.state = m_state->currentIndex() == 1 ? EntryState::Stale : EntryState::Damaged};
    return {.isStaleOrDamagedOnly = kind == PurgeKind::InState,
            .leastCopy = kind == PurgeKind::ExtraCopies ? CopyKind::Extra : CopyKind::Only};
}

void PurgePanel::preview() {
    const std::stop_token request = m_previewing.renew();
    m_preview = nullptr;
    m_remove->setEnabled(false);
    if (!m_offer.isComplete)
        return showNoPreview(Tone::Info, tr("The caches are still being read."));
    try {
        const auto kind = static_cast<PurgeKind>(m_kinds->checkedId());
        std::optional<std::uint64_t> bytesToKeep;
        if (kind == PurgeKind::DownTo)
            bytesToKeep = parseBytes(withoutSpaces(m_size->text().toStdString()));
        const ItemSet& items = kind == PurgeKind::Selected ? m_offer.selected : m_offer.shown;
        if (kind == PurgeKind::Selected && items.slots.empty())
            return showNoPreview(Tone::Info, tr("Select entries in the table."));
        m_queue.post(
            request, [items, filter = filterFor(kind), bytesToKeep] { return planPurge(items, filter, bytesToKeep); },
            [this](PurgePlan plan) {
                m_preview = std::make_shared<const PurgePlan>(std::move(plan));
                showPreview();
            },
            [this](const Error& failure) { showNoPreview(Tone::Danger, failure.what()); });
    } catch (const Error& failure) {
        showNoPreview(Tone::Danger, failure.what());
    }
}

void PurgePanel::showNoPreview(Tone tone, const QString& reason) {
    clearLayout(m_verdict);
    addRemark(*m_verdict, tone, reason);
}

void PurgePanel::showPreview() {
    const PurgePlan& plan = *m_preview;
    clearLayout(m_verdict);
    // The remarks come first, since the lines of many tools would push them out of view.
    addFigure(*m_verdict,
              plan.items.empty() ? tr("Nothing to remove") : tr("Remove %1?").arg(amountText(m_preview->amounts.all)));
    for (const std::string& warning : plan.warnings)
        addRemark(*m_verdict, Tone::Warning, toQt(warning));
    for (const std::string& kept : plan.kept)
        addRemark(*m_verdict, Tone::Info, toQt(kept));
    addToolAmounts(*m_verdict, m_preview->amounts);
    m_remove->setEnabled(!plan.items.empty());
}

void PurgePanel::confirm() {
    m_removing.renew();
    m_done = 0;
    setStage(Stage::Removing);
    if (!m_preview->needsWorkersStopped)
        return remove();
    m_progress->showProgress(tr("Stopping Kernelpad's workers…"), 0, 0);
    m_machine.stopWorkers([panel = QPointer(this)] {
        if (panel)
            panel->remove();
    });
}

void PurgePanel::remove() {
    showProgress();
    m_tick.start();
    m_queue.post(
        {},
        [this, preview = m_preview, stop = m_removing.token()] {
            return purge(
                *preview, [this](std::size_t done) { m_done = done; }, stop);
        },
        [this](const PurgeOutcome& outcome) { report(outcome); },
        [this](const Error& failure) { report({.failures = {failure.what()}}); });
}

void PurgePanel::showProgress() {
    const std::size_t total = m_preview->amounts.all.entries;
    m_progress->showProgress(tr("%1 of %2").arg(toQt(groupDigits(m_done)), entriesText(total)), m_done, total);
}

void PurgePanel::report(const PurgeOutcome& outcome) {
    m_tick.stop();
    const std::size_t planned = m_preview->amounts.all.entries;
    if (m_preview->needsWorkersStopped)
        m_machine.warmDevice();
    m_preview = nullptr;
    m_offer = {};

    clearLayout(m_verdict);
    addFigure(*m_verdict, tr("%1 freed").arg(sizeText(outcome.bytes)));
    if (m_removing.token().stop_requested() && outcome.removed < planned)
        addRemark(*m_verdict, Tone::Warning,
                  tr("Stopped after %1 of %2.").arg(toQt(groupDigits(outcome.removed)), entriesText(planned)));
    else
        addRemark(*m_verdict, outcome.removed > 0 ? Tone::Good : Tone::Info,
                  tr("Removed %1.").arg(entriesText(outcome.removed)));
    const std::span failures(outcome.failures);
    if (!failures.empty())
        m_verdict->addWidget(makeSectionTitle(tr("Could not be removed: %1").arg(toQt(groupDigits(failures.size())))));
    for (const std::string& failure : failures.first(std::min(failures.size(), mostFailures)))
        addRemark(*m_verdict, Tone::Danger, toQt(failure));
    if (failures.size() > mostFailures)
        m_verdict->addWidget(
            new Label(tr("and %1 more").arg(failures.size() - mostFailures), TextRole::Body, Tone::Faint));
    setStage(Stage::Reporting);
    Q_EMIT finished();
}

} // namespace kp::ui

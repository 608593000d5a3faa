#include "ui/cache/budget_panel.h"

#include "core/base/text.h"
#include "core/base/units.h"
#include "ui/cache/cache_library.h"
#include "ui/cache/cache_text.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/widgets/controls.h"
#include "ui/kit/widgets/form_row.h"
#include "ui/kit/widgets/label.h"

#include <QBoxLayout>
#include <QLineEdit>
#include <QPushButton>

namespace kp::ui {
namespace {

QLineEdit* makeLimitField(const QString& name) {
    auto* field = new QLineEdit;
    field->setAccessibleName(name);
    field->setPlaceholderText(BudgetPanel::tr("No limit"));
    return field;
}

} // namespace

BudgetPanel::BudgetPanel(CacheLibrary& library)
    : SidePanel(tr("Budget")), m_library(library), m_bytes(makeLimitField(tr("Most bytes"))),
      m_entries(makeLimitField(tr("Most entries"))), m_bytesRow(new FormRow(tr("Size"), m_bytes)),
      m_entriesRow(new FormRow(tr("Entries"), m_entries)), m_outlook(new Label),
      m_usage(new Label({}, TextRole::Body, Tone::Muted)), m_apply(makePrimaryButton(tr("Apply"), "check")) {
    QPushButton* reset = makeButton(tr("Reset the counts"));
    body().addWidget((new Label(tr("Beyond either limit, Kernelpad evicts its least recently used entries that are not "
                                   "pinned. Other tools' caches are left alone."),
                                TextRole::Body, Tone::Muted))
                         ->wrapped());
    body().addWidget(m_bytesRow);
    body().addWidget(m_entriesRow);
    body().addWidget(m_outlook->wrapped());
    body().addWidget(makeSectionTitle(tr("Use so far")));
    body().addWidget(m_usage->wrapped());
    body().addWidget(reset, 0, Qt::AlignLeft);
    body().addStretch();
    footer().addStretch();
    footer().addWidget(m_apply);
    setFocusProxy(m_bytes);

    for (QLineEdit* field : {m_bytes, m_entries}) {
        connect(field, &QLineEdit::textEdited, this, &BudgetPanel::preview);
        connect(field, &QLineEdit::returnPressed, m_apply, &QPushButton::click);
    }
    connect(m_apply, &QPushButton::clicked, this, [this] {
        if (const auto budget = typedBudget())
            m_library.alter([root = m_library.ownRoot(), budget](auto&) { setBudget(root, *budget); });
        Q_EMIT closeRequested();
    });
    connect(reset, &QPushButton::clicked, this,
            [this] { m_library.alter([root = m_library.ownRoot()](auto&) { resetUsage(root); }); });
    connect(&library, &CacheLibrary::statusChanged, this, [this] {
        showUsage();
        if (isVisible() && !m_apply->isEnabled())
            preview();
    });
}

void BudgetPanel::start() {
    const CacheBudget& budget = m_library.status().budget;
    m_bytes->setText(budget.bytes == 0 ? QString() : sizeText(budget.bytes));
    m_entries->setText(budget.entries == 0 ? QString() : toQt(groupDigits(budget.entries)));
    showUsage();
    preview();
}

std::optional<CacheBudget> BudgetPanel::typedBudget() {
    CacheBudget budget{0, 0};
    QString bytesProblem;
    try {
        // The field shows a rounded figure, which must not replace the exact one.
        if (!m_bytes->isModified())
            budget.bytes = m_library.status().budget.bytes;
        else if (const std::string text = withoutSpaces(m_bytes->text().toStdString()); !text.empty())
            budget.bytes = parseBytes(text);
    } catch (const Error& failure) {
        bytesProblem = failure.what();
    }
    const std::string count = withoutSpaces(m_entries->text().remove(',').toStdString());
    const std::optional<std::uint64_t> entries = count.empty() ? 0 : parseUnsigned(count);
    m_bytesRow->setProblem(bytesProblem);
    m_entriesRow->setProblem(entries ? QString() : tr("Write a whole number, or nothing for no limit."));
    if (!entries || !bytesProblem.isEmpty())
        return std::nullopt;
    budget.entries = *entries;
    return budget;
}

void BudgetPanel::preview() {
    const std::stop_token request = m_previewing.renew();
    const std::optional<CacheBudget> budget = typedBudget();
    m_apply->setEnabled(false);
    if (!budget || m_library.isReadingAll())
        return m_outlook->setText(budget ? tr("The caches are still being read.") : QString());
    const fs::path root = m_library.ownRoot();
    m_queue.post(
        request, [budget, root, snapshot = m_library.snapshot()] { return snapshot->excessOver(*budget, root); },
        [this, own = m_library.snapshot()->amountIn(root)](Amount excess) {
            const QString verdict =
                excess.entries == 0 ? tr("Nothing will be evicted.") : tr("This evicts %1.").arg(amountText(excess));
            m_outlook->setText(tr("The cache holds %1. %2").arg(amountText(own), verdict));
            m_outlook->setTone(excess.entries == 0 ? Tone::Muted : Tone::Warning);
            m_apply->setEnabled(true);
        });
}

void BudgetPanel::showUsage() {
    const CacheUsage& usage = m_library.status().usage;
    m_usage->setText(tr("%1, %2 and %3.")
                         .arg(toQt(counted(usage.hits, "hit")), toQt(counted(usage.misses, "miss", "misses")),
                              toQt(counted(usage.evictions, "eviction"))));
}

} // namespace kp::ui

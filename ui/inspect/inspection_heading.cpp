#include "ui/inspect/inspection_heading.h"

#include "core/base/text.h"
#include "core/base/units.h"
#include "ui/inspect/parts.h"
#include "ui/kit/qt_text.h"

#include <QBoxLayout>

namespace kp::ui {
namespace {

std::string targetsOf(const Inspection& inspection) {
    if (inspection.images.empty())
        return inspection.item ? inspection.item->target : std::string();
    return inspection.images.size() == 1 ? inspection.images.front().target
                                         : counted(inspection.images.size(), "image");
}

} // namespace

InspectionHeading::InspectionHeading()
    : m_title(new Label({}, TextRole::Heading)), m_chips(makeRow(nullptr, 6)),
      m_reason(new Paragraph({}, TextRole::Caption)) {
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_title->setFont(verbatimFont(TextRole::Heading));
    m_title->setAccessibleName(tr("Inspected item"));
    QBoxLayout* column = makeColumn(this, 6);
    column->addWidget(m_title->elided());
    column->addLayout(m_chips);
    column->addWidget(m_reason);
    column->addStretch();
}

void InspectionHeading::display(const Inspection& inspection) {
    const std::optional<CacheItem>& item = inspection.item;
    m_title->setReading(cutShort(toQt(inspection.title), 300).simplified());

    clearLayout(m_chips);
    const auto addChip = [this](const QString& text, Tone tone = Tone::Muted) {
        if (!text.isEmpty())
            m_chips->addWidget(new Chip(cutShort(text, 60), tone));
    };
    if (item)
        addChip(toQt(titleOf(item->tool)));
    else if (inspection.images.size() == 1)
        addChip(toQt(nameOf(inspection.images.front().format)).toUpper());
    addChip(toQt(targetsOf(inspection)));
    const bool isStale = item && item->state == EntryState::Stale;
    const bool isDamaged = item && item->state == EntryState::Damaged;
    const Tone tone = isDamaged ? Tone::Danger : Tone::Warning;
    if (isStale || isDamaged)
        addChip(isStale ? tr("Stale") : tr("Damaged"), tone);
    if (item && item->isPinned)
        addChip(tr("Pinned"), Tone::Accent);
    if (item) {
        const std::string age = formatAge(std::chrono::seconds(secondsSinceEpoch() - item->lastUsedAt));
        auto* note = new Label(toQt(formatBytes(item->bytes) + " · " + age), TextRole::Caption, Tone::Faint);
        m_chips->addSpacing(2);
        m_chips->addWidget(note->elided());
    }
    m_chips->addStretch();

    QStringList reasons{toQt(item ? item->problem : std::string()), toQt(inspection.problem)};
    reasons.removeAll(QString());
    reasons.removeDuplicates();
    m_reason->setContent(reasons.join('\n'));
    m_reason->setTone(tone);
    m_reason->setVisible(!reasons.isEmpty());
}

} // namespace kp::ui

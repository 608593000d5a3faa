#include "ui/playground/buffers/summary_bar.h"

#include "core/base/text.h"
#include "core/data/scale.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/widgets/label.h"
#include "ui/kit/widgets/link.h"
#include "ui/kit/widgets/surface.h"
#include <QBoxLayout>

namespace kp::ui {

SummaryBar::SummaryBar()
    : m_remark(new Label({}, TextRole::Caption)), m_description(new Label({}, TextRole::Caption, Tone::Faint)),
      m_figures(new Label({}, TextRole::Caption, Tone::Muted)),
      m_nans(new Link(tr("Go to the first NaN"), Tone::Danger)),
      m_infinities(new Link(tr("Go to the first infinity"), Tone::Danger)),
      m_message(new Label({}, TextRole::Caption)) {
    m_remark->setAccessibleName(tr("Frame or sample"));
    m_figures->setAccessibleName(tr("Minimum, maximum and mean"));
    m_message->setAccessibleName(tr("Buffer message"));
    m_message->elided()->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    m_message->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    setFixedHeight(space::huge);
    QBoxLayout* row = makeRow(this, space::large, padding(space::medium, 0));
    for (QWidget* each :
         std::initializer_list<QWidget*>{m_description->elided(), m_figures->elided(), m_nans, m_infinities})
        row->addWidget(each);
    row->addWidget(m_message, 1);
    row->addWidget(m_remark);
    connect(m_nans, &Link::clicked, this,
            [this] { Q_EMIT elementChosen(m_summary.firstNaN.value_or(CellLane()).cell); });
    connect(m_infinities, &Link::clicked, this,
            [this] { Q_EMIT elementChosen(m_summary.firstInfinity.value_or(CellLane()).cell); });
    showSummary(std::nullopt);
}

void SummaryBar::describe(const QString& description) {
    m_description->setText(description);
}

void SummaryBar::remark(const QString& text, Tone tone) {
    m_remark->setReading(text);
    m_remark->setTone(tone);
    m_remark->setHidden(text.isEmpty());
}

void SummaryBar::showSummary(const std::optional<ValueSummary>& summary) {
    m_summary = summary.value_or(ValueSummary());
    m_figures->setReading(m_summary.finite == 0
                              ? QString()
                              : tr("min %1   max %2   mean %3")
                                    .arg(toQt(shortNumber(m_summary.lowest)), toQt(shortNumber(m_summary.highest)),
                                         toQt(shortNumber(m_summary.mean))));
    m_nans->setWords(toQt(counted(m_summary.nans, "NaN")));
    m_nans->setVisible(m_summary.nans > 0);
    m_infinities->setWords(toQt(counted(m_summary.infinities, "infinity", "infinities")));
    m_infinities->setVisible(m_summary.infinities > 0);
}

void SummaryBar::say(const QString& text, Tone tone) {
    m_message->setReading(text);
    m_message->setTone(tone);
}

} // namespace kp::ui

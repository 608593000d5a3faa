#include "ui/playground/resources/occupancy_view.h"

#include "core/analysis/occupancy/occupancy_advice.h"
#include "core/base/text.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/widgets/label.h"
#include "ui/kit/widgets/surface.h"
#include "ui/playground/resources/figure_row.h"

#include <QBoxLayout>
#include <QPainter>

#include <cmath>

namespace kp::ui {

/// A cell for each warp that an SM can hold. Neighbouring blocks differ in shade.
class WarpSlots : public QWidget {
public:
    WarpSlots() {
        setAccessibleName(OccupancyView::tr("Warp slots"));
        setFixedHeight(space::large);
    }

    void display(const Occupancy& occupancy) {
        m_occupancy = occupancy;
        QStringList lines{OccupancyView::tr("One cell for each warp of an SM. Each thing alone would allow:")};
        for (const BlockAllowance& each : occupancy.allowances)
            lines << toQt(fmt::format("{}: {}", labelOf(each.limit), counted(each.blocks, "block")));
        setAccessibleDescription(lines.join('\n'));
        setToolTip(plainToolTip(accessibleDescription()));
        update();
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        const std::uint32_t count = m_occupancy.maxWarps;
        const std::uint32_t warpsPerBlock = m_occupancy.blocks > 0 ? m_occupancy.warps / m_occupancy.blocks : 1;
        // Edges lie on the screen's own pixels, so that the gaps are crisp and equal.
        const qreal scale = devicePixelRatioF();
        const int gap = width() > 600 ? 2 : 1;
        const auto edge = [&](std::uint32_t slot) {
            return std::round(scale * (width() + gap) * slot / count) / scale;
        };
        QPainter painter(this);
        for (std::uint32_t slot = 0; slot < count; ++slot) {
            const QColor used = blend(theme().content, theme().accent, slot / warpsPerBlock % 2 == 0 ? 1 : 0.55F);
            painter.fillRect(QRectF(edge(slot), 0, edge(slot + 1) - edge(slot) - gap, height()),
                             slot < m_occupancy.warps ? used : theme().faintStroke);
        }
    }

private:
    Occupancy m_occupancy;
};

OccupancyView::OccupancyView()
    : m_percent(new Label({}, TextRole::Title)), m_change(new Label({}, TextRole::Caption)),
      m_counts(new Label({}, TextRole::Strong)), m_shape(new Label({}, TextRole::Caption, Tone::Muted)),
      m_slots(new WarpSlots), m_cause(new Label), m_remedy(new Label({}, TextRole::Body, Tone::Muted)) {
    m_percent->setAccessibleName(tr("Occupancy"));
    m_change->setAccessibleName(tr("Change: Occupancy"));
    m_cause->setAccessibleName(tr("What limits occupancy"));
    m_remedy->setAccessibleName(tr("What would raise occupancy"));
    m_percent->setToolTip(tr("The share of an SM's warp slots that this kernel can fill. More hides latency better, "
                             "but is not always faster"));
    QBoxLayout* first = makeRow(nullptr, space::small);
    first->addWidget(m_counts->elided());
    first->addWidget(m_change);
    first->addStretch();
    QBoxLayout* beside = makeColumn(nullptr);
    beside->addLayout(first);
    beside->addWidget(m_shape->elided());
    QBoxLayout* headline = makeRow(nullptr, space::medium);
    headline->addWidget(m_percent);
    headline->addLayout(beside, 1);

    QBoxLayout* column = makeColumn(this);
    column->addLayout(headline);
    column->addSpacing(6);
    column->addWidget(m_slots);
    column->addSpacing(6);
    column->addWidget(m_cause->wrapped());
    column->addWidget(m_remedy->wrapped());
}

void OccupancyView::display(const ResourceRow& row, const std::optional<ResourceRow>& former, const FormShape& form) {
    const Occupancy occupancy = row.occupancy.value_or(Occupancy());
    const OccupancyAdvice advice = row.input ? adviseOn(*row.input) : OccupancyAdvice{row.problem};
    const bool isRefused = row.occupancy && occupancy.blocks == 0;
    m_percent->setReading(row.occupancy ? toQt(formatOccupancy(occupancy.warps, occupancy.maxWarps)) : "–");

    m_percent->setTone(isRefused ? Tone::Danger : (form.problem().empty() ? Tone::Normal : Tone::Faint));
    m_counts->setText(row.occupancy ? tr("occupancy: %1 of %2 warps").arg(occupancy.warps).arg(occupancy.maxWarps)
                                    : tr("occupancy"));
    const QString blocks = toQt(counted(occupancy.blocks, "block"));
    if (!form.problem().empty())
        m_shape->setText(toQt(form.problem()));
    else
        m_shape->setText(row.occupancy ? tr("An SM holds %1 of %2").arg(blocks, toQt(form.text())) : QString());
    m_shape->setTone(form.problem().empty() ? Tone::Muted : Tone::Warning);
    m_slots->display(occupancy);
    m_cause->setText(toQt(advice.cause));
    m_cause->setTone(isRefused ? Tone::Danger : Tone::Normal);
    m_remedy->setText(toQt(advice.remedy));
    m_remedy->setHidden(advice.remedy.empty());

    const Occupancy before = former ? former->occupancy.value_or(occupancy) : occupancy;
    const std::int64_t gain = before.maxWarps == occupancy.maxWarps ? std::int64_t{occupancy.warps} - before.warps : 0;
    showChange(*m_change, gain, QString::number(std::abs(gain)), true);
}

} // namespace kp::ui

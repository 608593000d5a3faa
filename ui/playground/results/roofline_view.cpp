#include "ui/playground/results/roofline_view.h"

#include "core/base/units.h"
#include "ui/kit/plots/plot_view.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/widgets/label.h"
#include "ui/kit/widgets/surface.h"
#include <QBoxLayout>
#include <QRegularExpression>

namespace kp::ui {

RooflineView::RooflineView()
    : m_plot(new PlotView(tr("Roofline"))), m_caption(new Label({}, TextRole::Caption, Tone::Muted)) {
    m_caption->setAccessibleName(tr("Place on the roofline"));
    QBoxLayout* column = makeColumn(this);
    column->addWidget(m_plot, 1);
    column->addWidget(m_caption->wrapped());
}

void RooflineView::showNote(const QString& note) {
    m_plot->hide();
    m_caption->setText(note);
}

void RooflineView::display(const Roofline& roofline) {
    using enum Trace::Kind;
    const double ridge = roofline.compute.rate / roofline.bandwidth.rate;
    const double intensity = roofline.intensity().value_or(ridge);
    const double left = std::min(intensity / 4, ridge / 200);
    const double right = std::max(intensity * 4, ridge * 20);
    Plot plot{{left, right, true},
              Scale::around(std::min(left * roofline.bytesPerSecond, left * roofline.bandwidth.rate),
                            std::max(roofline.compute.rate, roofline.flopsPerSecond.value_or(0)), true)};
    plot.across.title = tr("FLOP a byte");
    plot.up.format = [](double rate) {
        return toQt(rateQuantity(rate, "FLOP/s").text()).remove(QRegularExpression(R"(\.0+(?= ))"));
    };
    const auto addRoof = [&](const Roof& roof, std::size_t color, QList<QPointF> points) {
        plot.traces.push_back(
            {Line, [color] { return theme().series.at(color); }, std::move(points), toQt(roof.name), {}, 2});
    };
    addRoof(roofline.bandwidth, 1, {{left, left * roofline.bandwidth.rate}, {ridge, roofline.compute.rate}});
    addRoof(roofline.compute, 2, {{ridge, roofline.compute.rate}, {right, roofline.compute.rate}});
    const auto own = [] { return theme().text; };
    if (roofline.flopsPerSecond)
        plot.traces.push_back({Dots, own, {{intensity, *roofline.flopsPerSecond}}, tr("this run"), {}, 11});
    else // It lies somewhere on the line of its bandwidth.
        plot.traces.push_back({Dashes,
                               own,
                               {{left, left * roofline.bytesPerSecond}, {ridge, ridge * roofline.bytesPerSecond}},
                               tr("this run")});
    m_plot->display(std::move(plot));
    m_plot->show();
    m_caption->setText(toQt(roofline.describe()));
}

} // namespace kp::ui

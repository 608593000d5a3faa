#include "ui/playground/resources/resources_pane.h"

#include "core/analysis/occupancy/occupancy_advice.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/theme/flat_style.h"
#include "ui/kit/theme/icons.h"
#include "ui/kit/widgets/label.h"
#include "ui/kit/widgets/placeholder.h"
#include "ui/kit/widgets/surface.h"
#include "ui/model/session/session.h"
#include "ui/model/workspace/workspace.h"
#include "ui/playground/resources/curve_view.h"
#include "ui/playground/resources/figure_row.h"
#include "ui/playground/resources/occupancy_view.h"
#include "ui/playground/resources/target_builds.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QPainter>
#include <QScrollArea>

namespace kp::ui {

/// A tinted note that stays for as long as it is true.
class Remark : public QWidget {
public:
    Remark(const QString& name, Tone tone) : m_tone(tone), m_text(new Label({}, TextRole::Caption)) {
        setAccessibleName(name);
        QBoxLayout* row = makeRow(this, space::small, padding(space::small, 6));
        row->addWidget(new IconView(statusIcon(tone)), 0, Qt::AlignTop);
        row->addWidget(m_text->wrapped(), 1);
        hide();
    }

    void say(const QString& text) {
        constexpr qsizetype longest = 400;
        m_text->setText(cutShort(text, longest));
        setAccessibleDescription(m_text->text());
        setHidden(text.isEmpty());
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        drawBox(painter, rect(), translucent(theme().color(m_tone), 0.12F), Qt::transparent, cornerRadius);
    }

private:
    Tone m_tone;
    Label* m_text;
};

ResourcesPane::ResourcesPane(Workspace& workspace, Session& session, Machine& machine)
    : m_workspace(workspace), m_session(session), m_builds(new TargetBuilds(workspace, session, machine, this)),
      m_subject(new Label({}, TextRole::Code)), m_target(makeChooser(tr("Target for resources"), 13)),
      m_figures(new FigureRow), m_estimate(new Remark(tr("Estimate"), Tone::Info)),
      m_warning(new Remark(tr("Local memory warning"), Tone::Warning)),
      m_occupancy(new OccupancyView), m_curves{new CurveView(OccupancyAxis::BlockSize),
                                               new CurveView(OccupancyAxis::Registers),
                                               new CurveView(OccupancyAxis::SharedMemory)},
      m_curveLayout(makeRow(nullptr, space::medium)),
      m_placeholder(new Placeholder(makeScrolling(makeContent(), Layer::Content), "chart")) {
    setAccessibleName(tr("Resources"));
    makeColumn(this)->addWidget(m_placeholder);
    for (const auto signal : {&Session::compileChanged, &Session::kernelChanged, &Session::runChanged})
        connect(&session, signal, this, &ResourcesPane::refresh);
    connect(m_builds, &TargetBuilds::arrived, this, &ResourcesPane::refresh);
    connect(m_target, &QComboBox::activated, this, [this] {
        const int capability = m_target->currentData().toInt();
        const bool isOwn = capability == m_builds->ownTarget().capability;
        m_chosenCapability = isOwn ? std::nullopt : std::optional(capability);
        refresh();
    });
    connect(&workspace, &Workspace::opened, this, [this] { m_chosenCapability.reset(); });
}

QWidget* ResourcesPane::makeContent() {
    m_target->setToolTip(tr("Show the kernel on another GPU. That changes nothing in the project"));
    for (const Architecture& each : knownArchitectures())
        m_target->addItem(targetTitle({each.capability}), each.capability);
    QBoxLayout* heading = makeRow(nullptr, space::medium);
    heading->addWidget(m_subject->elided(Qt::ElideMiddle), 1);
    heading->addWidget(m_target);
    for (CurveView* curve : m_curves)
        m_curveLayout->addWidget(curve, 1);

    auto* content = new QWidget;
    QBoxLayout* column = makeColumn(content, space::small, {space::large, space::small, space::large, space::small});
    column->addLayout(heading);
    for (QWidget* each : std::initializer_list<QWidget*>{m_estimate, m_figures, m_warning, m_occupancy})
        column->addWidget(each);
    column->addLayout(m_curveLayout, 1);
    column->addStretch();
    return content;
}

void ResourcesPane::showEvent(QShowEvent* /*event*/) {
    refresh();
}

void ResourcesPane::hideEvent(QHideEvent* /*event*/) {
    m_builds->want({});
}

void ResourcesPane::resizeEvent(QResizeEvent* /*event*/) {
    constexpr int narrowestForThree = 350;
    constexpr int aboveCurves = 240;
    const bool isStacked = width() < narrowestForThree || height() - aboveCurves > width() * 3 / 4;
    m_curveLayout->setDirection(isStacked ? QBoxLayout::TopToBottom : QBoxLayout::LeftToRight);
}

void ResourcesPane::refresh() {
    if (!isVisible())
        return;
    const Kernel* kernel = m_session.kernel();
    if (kernel == nullptr) {
        m_builds->want({});
        return m_placeholder->showNote(tr("No kernel yet"),
                                       tr("Its registers, memory and occupancy appear here once it compiles."));
    }
    const Target target = offerTargets();
    m_builds->want({target});
    m_form.follow(m_workspace.project(), *m_session.build(), *kernel);
    showKernel(*kernel, target);
    m_placeholder->showContent();
}

/// Marks the build's own target in the list, and gives the one to show.
Target ResourcesPane::offerTargets() {
    const Target own = m_builds->ownTarget();
    if (m_target->findData(own.capability) < 0)
        m_target->addItem({}, own.capability);
    for (int index = 0; index < m_target->count(); ++index) {
        const int capability = m_target->itemData(index).toInt();
        const bool isOwn = capability == own.capability;
        m_target->setItemText(index, targetTitle(isOwn ? own : Target{capability}));
        m_target->setItemData(index, fontFor(isOwn ? TextRole::Strong : TextRole::Body), Qt::FontRole);
    }
    const int shown = m_chosenCapability.value_or(own.capability);
    m_target->setCurrentIndex(m_target->findData(shown));
    return shown == own.capability ? own : Target{shown};
}

void ResourcesPane::showKernel(const Kernel& kernel, const Target& target) {
    const Build& build = *m_session.build();
    const std::optional<ResourceRow> built = m_builds->row(target, kernel.name, m_form.shape());
    // The session's own kernel stands in until the target has compiled, and where it cannot.
    const bool isEstimate = kernel.resources && !(built && built->resources);
    const ResourceRow row =
        isEstimate ? resourceRowOf(build, kernel, target, m_form.shape()) : built.value_or(ResourceRow());
    const auto former = isEstimate ? std::nullopt : m_builds->formerRow(target, kernel.name, m_form.shape());

    const bool isCurrent = m_builds->isCurrent(target);
    m_subject->setText(isCurrent ? toQt(kernel.label()) : tr("Compiling %1…").arg(toQt(kernel.label())));
    m_subject->setTone(isCurrent ? Tone::Normal : Tone::Faint);
    m_estimate->say(isEstimate && built ? tr("An estimate, with the resources of the %1 build. %2")
                                              .arg(toQt(build.target.name()), toQt(built->problem))
                                        : QString());
    m_figures->display(row, former, isEstimate);
    m_warning->say(row.resources ? toQt(describeLocalMemory(*row.resources, row.knowsSpills)) : QString());
    m_occupancy->display(row, former, m_form);
    for (CurveView* curve : m_curves) {
        if (row.input)
            curve->display(*row.input);
        curve->setHidden(!row.input);
    }
}

} // namespace kp::ui

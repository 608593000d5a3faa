#include "ui/inspect/overview_panel.h"

#include "core/base/text.h"
#include "core/base/units.h"
#include "ui/inspect/parts.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/theme/flat_style.h"
#include "ui/kit/widgets/controls.h"
#include "ui/kit/widgets/form_row.h"

#include <QBoxLayout>
#include <QPainter>
#include <QPushButton>
#include <QScrollArea>
#include <QScrollBar>

namespace kp::ui {
namespace {

constexpr std::size_t kernelsAtFirst = 4;
constexpr std::size_t kernelsAtOnce = 50;
constexpr std::size_t mostFacts = 60;
constexpr std::size_t mostFiles = 20;

std::string describeParameters(const Kernel& kernel, bool hasTrueTypes) {
    if (kernel.parameters.empty())
        return "No parameters";
    std::vector<std::string> parts;
    for (const Parameter& each : kernel.parameters)
        parts.push_back(hasTrueTypes ? each.type.name + ' ' + each.name : std::to_string(each.type.size));
    return hasTrueTypes ? join(parts, ", ")
                        : fmt::format("{} of {} bytes", counted(parts.size(), "parameter"), join(parts, ", "));
}

class KernelCard : public QWidget {
public:
    /// Only our own builds record their parameters' types and their spills.
    KernelCard(const Kernel& kernel, bool isOwnBuild) {
        auto* name = new Paragraph(toQt(kernel.name), TextRole::Code);
        name->setToolTip(plainToolTip(toQt(kernel.symbol)));
        QBoxLayout* column = makeColumn(this, 2, padding(space::medium, 10));
        column->addWidget(name);
        column->addWidget(new Paragraph(toQt(describeParameters(kernel, isOwnBuild)),
                                        isOwnBuild ? TextRole::SmallCode : TextRole::Caption, Tone::Muted));
        if (const auto& resources = kernel.resources) {
            QBoxLayout* figures = makeRow(nullptr, space::small, {0, 6, 0, 0});
            column->addLayout(figures);
            addFigure(*figures, tr("Registers"), std::to_string(resources->registers), Tone::Normal);
            addSize(*figures, tr("Shared"), resources->sharedBytes, Tone::Normal);
            addSize(*figures, tr("Local"), resources->localBytes, Tone::Warning);
            if (isOwnBuild)
                addSize(*figures, tr("Spill stores"), resources->spillStoreBytes, Tone::Warning);
            else
                figures->addStretch(1);
        }
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        drawBox(painter, rect(), theme().panel, theme().faintStroke, cornerRadius + 1);
    }

private:
    static void addFigure(QBoxLayout& row, const QString& name, const std::string& value, Tone tone) {
        QBoxLayout* column = makeColumn(nullptr);
        for (Label* label :
             {new Label(toQt(value), TextRole::Heading, tone), new Label(name, TextRole::Caption, Tone::Faint)}) {
            label->elided()->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
            column->addWidget(label);
        }
        row.addLayout(column, 1);
    }

    static void addSize(QBoxLayout& row, const QString& name, std::uint32_t bytes, Tone tone) {
        addFigure(row, name, formatBytes(bytes), bytes == 0 ? Tone::Faint : tone);
    }
};

int widthForNames(std::span<const NamedContents> facts) {
    constexpr int narrowest = 92;
    constexpr int widest = 190;
    const QFontMetrics metrics(fontFor(TextRole::Body));
    int width = narrowest;
    for (const NamedContents& fact : facts)
        width = std::max(width, metrics.horizontalAdvance(toQt(fact.name).left(widest)) + space::small);
    return std::min(width, widest);
}

QLayout* makeFactRow(const NamedContents& fact, int nameWidth) {
    auto* name = new Label(cutShort(toQt(fact.name), 200), TextRole::Body, Tone::Faint);
    name->elided(Qt::ElideMiddle)->setFixedWidth(nameWidth);
    name->setContentsMargins(0, 1, 0, 0);
    QBoxLayout* row = makeRow(nullptr, space::small);
    row->addWidget(name, 0, Qt::AlignTop);
    row->addWidget(new Paragraph(toQt(fact.text)), 1);
    return row;
}

void sayHowManyMore(QBoxLayout& column, std::size_t count, std::size_t shown) {
    if (count > shown) {
        column.addWidget(new Label(OverviewPanel::tr("and %1 more").arg(toQt(groupDigits(count - shown))),
                                   TextRole::Body, Tone::Faint));
    }
}

} // namespace

OverviewPanel::OverviewPanel()
    : m_kernelPart(new QWidget), m_kernels(makeColumn(nullptr, space::small)),
      m_more(makeButton(tr("Show more kernels"))) {
    QBoxLayout* kernelColumn = makeColumn(m_kernelPart, space::small);
    kernelColumn->addLayout(m_kernels);
    kernelColumn->addWidget(m_more, 0, Qt::AlignLeft);
    kernelColumn->addStretch();
    auto* factPart = new QWidget;
    m_facts = makeColumn(factPart, 6);

    constexpr int widthForTwoColumns = 820;
    auto* parts = new ReflowingPair(m_kernelPart, factPart, widthForTwoColumns);
    parts->setGaps(2 * space::large, space::medium);
    parts->setRowShares(1, 1);
    for (QWidget* part : {m_kernelPart, factPart})
        part->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    auto* content = new QWidget;
    QBoxLayout* column = makeColumn(content, 0, {space::large, space::small, space::large, space::large});
    column->addWidget(parts);
    column->addStretch(1);
    m_scrolling = makeScrolling(content, Layer::Content);
    m_scrolling->setFocusPolicy(Qt::TabFocus);
    m_scrolling->setAccessibleName(tr("Overview"));
    makeColumn(this)->addWidget(m_scrolling);
    connect(m_more, &QPushButton::clicked, this, [this] { showMoreKernels(kernelsAtOnce); });
}

void OverviewPanel::display(std::shared_ptr<const Inspection> inspection, const BinaryImage* image) {
    m_inspection = std::move(inspection);
    m_image = image;
    m_kernelsShown = 0;
    clearLayout(m_kernels);
    m_kernelPart->setVisible(image != nullptr);
    if (image != nullptr) {
        const std::size_t count = image->kernels.size();
        m_kernels->addWidget(makeSectionTitle(count == 1 ? tr("Kernel") : toQt(counted(count, "kernel"))));
        showMoreKernels(kernelsAtFirst);
    }
    clearLayout(m_facts);
    showFacts();
    showFiles();
    m_facts->addStretch();
    m_scrolling->verticalScrollBar()->setValue(0);
}

void OverviewPanel::showMoreKernels(std::size_t count) {
    const std::vector<Kernel>& kernels = m_image->kernels;
    for (; count > 0 && m_kernelsShown < kernels.size(); --count)
        m_kernels->addWidget(new KernelCard(kernels[m_kernelsShown++], m_inspection->build != nullptr));
    m_more->setText(tr("Show %1 more").arg(std::min(kernelsAtOnce, kernels.size() - m_kernelsShown)));
    m_more->setVisible(m_kernelsShown < kernels.size());
}

void OverviewPanel::showFacts() {
    std::vector<NamedContents> facts = m_inspection->facts;
    if (m_image != nullptr && !m_image->producer.empty() && !m_inspection->build)
        facts.insert(facts.begin(), {"Made by", m_image->producer});
    if (m_inspection->build && !facts.empty() && facts.front().text == m_inspection->build->sourcePath.native())
        facts.front().text = shortPathText(m_inspection->build->sourcePath).toStdString();
    if (m_inspection->item) // By which kpad knows it.
        facts.push_back({"Id", m_inspection->item->id});
    if (facts.empty())
        return;
    m_facts->addWidget(makeSectionTitle(tr("Facts")));
    const std::span shown = std::span(facts).first(std::min(facts.size(), mostFacts));
    for (const int nameWidth = widthForNames(shown); const NamedContents& fact : shown)
        m_facts->addLayout(makeFactRow(fact, nameWidth));
    sayHowManyMore(*m_facts, facts.size(), mostFacts);
    m_facts->addSpacing(6);
}

void OverviewPanel::showFiles() {
    const std::vector<fs::path>& files = m_inspection->files;
    if (files.empty())
        return;
    m_facts->addWidget(makeSectionTitle(files.size() == 1 ? tr("File") : toQt(counted(files.size(), "file"))));
    if (files.size() == 1)
        return m_facts->addWidget(new Paragraph(shortPathText(files.front()), TextRole::SmallCode, Tone::Muted));
    fs::path folder;
    for (const fs::path& file : std::span(files).first(std::min(files.size(), mostFiles))) {
        if (std::exchange(folder, file.parent_path()) != file.parent_path())
            m_facts->addWidget(new Paragraph(shortPathText(folder) + '/', TextRole::SmallCode, Tone::Faint));
        m_facts->addWidget(new Paragraph(pathText(file.filename()), TextRole::SmallCode, Tone::Muted));
    }
    sayHowManyMore(*m_facts, files.size(), mostFiles);
}

} // namespace kp::ui

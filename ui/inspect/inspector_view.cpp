#include "ui/inspect/inspector_view.h"

#include "ui/inspect/comparison_page.h"
#include "ui/inspect/inspection_page.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/theme/icons.h"
#include "ui/kit/widgets/placeholder.h"
#include "ui/kit/widgets/surface.h"
#include "ui/model/session/machine.h"

#include <QBoxLayout>

namespace kp::ui {
namespace {

bool looksTheSame(const CacheItem& one, const CacheItem& other) {
    const auto shown = [](const CacheItem& item) {
        return std::tie(item.id, item.relativePath, item.state, item.problem, item.bytes, item.isPinned, item.codeHash);
    };
    return shown(one) == shown(other);
}

} // namespace

InspectorView::InspectorView(Machine& machine, QWidget* parent)
    : QWidget(parent), m_environment(machine.environment()), m_inspection(new InspectionPage(m_environment)),
      m_pages(new QStackedWidget), m_placeholder(new Placeholder(m_pages, "chip")) {
    m_pages->addWidget(m_inspection);
    auto* background = new Surface(Layer::Panel);
    makeColumn(background)->addWidget(m_placeholder);
    makeColumn(this)->addWidget(background);
    m_patience.setSingleShot(true);
    m_patience.setInterval(std::chrono::milliseconds(200));
    connect(&m_patience, &QTimer::timeout, this, [this] { m_placeholder->showNote(tr("Reading…"), {}); });
    connect(m_inspection, &InspectionPage::openRequested, this, &InspectorView::openRequested);
    connect(m_inspection, &InspectionPage::launchRequested, this, &InspectorView::launchRequested);
    clear();
}

void InspectorView::showItem(const CacheItem& item) {
    if (adoptSubject({item}))
        inspect([this, item] { return inspectItem(m_environment, item); });
}

void InspectorView::showComparison(const CacheItem& left, const CacheItem& right) {
    if (!adoptSubject({left, right}))
        return;
    m_queue.post(
        startReading(),
        [this, left, right] {
            auto pair = std::make_shared<ComparedPair>(
                ComparedPair{inspectItem(m_environment, left), inspectItem(m_environment, right)});
            pair->comparison = compare(pair->left, pair->right);
            return pair;
        },
        [this](const std::shared_ptr<const ComparedPair>& pair) {
            if (m_comparison == nullptr)
                m_pages->addWidget(m_comparison = new ComparisonPage(m_environment));
            m_comparison->display(pair);
            showPage(m_comparison);
        },
        [this](const Error& failure) { showFailure(failure); });
}

void InspectorView::showFile(const fs::path& file) {
    m_subject.clear();
    inspect([this, file] { return inspectFile(m_environment, file); });
}

void InspectorView::clear() {
    m_subject.clear();
    m_request.cancel();
    finishReading();
    m_placeholder->showNote(tr("No entry chosen"), tr("Choose one to look inside it, or two to compare them."));
}

bool InspectorView::adoptSubject(std::vector<CacheItem> items) {
    const bool isSame = std::equal(items.begin(), items.end(), m_subject.begin(), m_subject.end(), looksTheSame);
    m_subject = std::move(items);
    return !isSame;
}

void InspectorView::inspect(const std::function<Inspection()>& read) {
    m_queue.post(
        startReading(), [read] { return std::make_shared<const Inspection>(read()); },
        [this](std::shared_ptr<const Inspection> inspection) {
            m_inspection->display(std::move(inspection));
            showPage(m_inspection);
        },
        [this](const Error& failure) { showFailure(failure); });
}

std::stop_token InspectorView::startReading() {
    if (!std::exchange(m_isReading, true))
        m_patience.start();
    return m_request.renew();
}

void InspectorView::finishReading() {
    m_isReading = false;
    m_patience.stop();
}

void InspectorView::showPage(QWidget* page) {
    finishReading();
    m_pages->setCurrentWidget(page);
    m_placeholder->showContent();
}

void InspectorView::showFailure(const Error& failure) {
    finishReading();
    m_subject.clear();
    m_placeholder->showNote(tr("It cannot be read"), cutShort(failure.what(), 600));
    m_placeholder->setIcon(statusIcon(Tone::Warning));
}

} // namespace kp::ui

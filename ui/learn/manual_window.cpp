#include "ui/learn/manual_window.h"

#include "ui/kit/theme/theme.h"
#include "ui/kit/widgets/controls.h"
#include "ui/kit/widgets/markdown_view.h"
#include "ui/kit/widgets/surface.h"

#include <QBoxLayout>
#include <QDir>
#include <QFile>
#include <QFileInfo>
#include <QLineEdit>
#include <QListWidget>
#include <QRegularExpression>
#include <QScreen>
#include <QShortcut>

namespace kp::ui {

namespace {

constexpr const char* folder = ":/manual/docs";
constexpr int fileRole = Qt::UserRole;

QString textOf(const QString& file) {
    QFile resource(QDir::cleanPath(QString(folder) + '/' + file));
    return resource.open(QIODevice::ReadOnly) ? QString::fromUtf8(resource.readAll()) : QString();
}

/// Each row of the README's table is a heading and its pages. A heading has no file, so any search hides it.
void listPages(QListWidget& list) {
    const QRegularExpression items(R"(\n\| ([\w ]+) \| (?=\[)|\[([^\]]+)\]\(docs/([\w/-]+\.md)\))");
    for (const QRegularExpressionMatch& match : items.globalMatch(textOf("../README.md").section("## Manual", 1))) {
        auto* item = new QListWidgetItem(match.captured(1) + match.captured(2), &list);
        item->setData(fileRole, match.captured(3));
        item->setSizeHint({0, controlHeight - 2});
        if (match.captured(3).isEmpty()) {
            item->setFlags(Qt::NoItemFlags);
            item->setFont(fontFor(TextRole::Section));
            item->setTextAlignment(Qt::AlignLeft | Qt::AlignBottom);
        }
    }
}

} // namespace

ManualWindow::ManualWindow(QWidget* parent)
    : QDialog(parent), m_search(makeSearchField(tr("Search the manual"))), m_pages(new QListWidget),
      m_text(new MarkdownView(tr("Manual"))) {
    setWindowTitle(tr("Kernelpad Manual"));
    m_pages->setAccessibleName(tr("Pages"));
    m_pages->setFrameShape(QFrame::NoFrame);
    m_pages->viewport()->setAutoFillBackground(false);
    m_pages->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    listPages(*m_pages);

    auto* side = new Surface(Layer::Panel, Qt::RightEdge);
    side->setFixedWidth(236);
    QBoxLayout* column = makeColumn(side, space::small, padding(space::medium, space::medium));
    column->addWidget(m_search);
    column->addWidget(m_pages);
    QBoxLayout* row = makeRow(this);
    row->addWidget(side);
    row->addWidget(m_text, 1);
    resize(QSize(1040, 760).boundedTo(screen()->availableSize() * 0.9));

    connect(m_pages, &QListWidget::currentRowChanged, this, &ManualWindow::showChosenPage);
    connect(m_text, &MarkdownView::linkFollowed, this, [this](QUrl link) {
        if (!link.path().isEmpty())
            link.setPath(QDir::cleanPath(m_folder + '/' + link.path()));
        showPage(link);
    });
    connect(m_search, &QLineEdit::textChanged, this, &ManualWindow::filterPages);
    connect(m_search, &QLineEdit::returnPressed, this, &ManualWindow::findNext);
    new QShortcut(QKeySequence::Find, this, m_search, qOverload<>(&QWidget::setFocus));
}

void ManualWindow::showPage(const QUrl& link) {
    show();
    raise();
    activateWindow();
    for (int row = 0; row < m_pages->count(); ++row) {
        if (!link.path().isEmpty() && m_pages->item(row)->data(fileRole) == link.path())
            m_pages->setCurrentRow(row);
    }
    m_text->scrollToHeading(link.fragment());
    m_text->setFocus();
}

void ManualWindow::showChosenPage() {
    if (const QListWidgetItem* page = m_pages->currentItem()) {
        const QString file = page->data(fileRole).toString();
        m_folder = QFileInfo(file).path();
        m_text->present(textOf(file), QDir::cleanPath(QString(folder) + '/' + m_folder));
        m_text->find(m_search->text());
    }
}

void ManualWindow::filterPages() {
    std::optional<int> first;
    for (int row = 0; row < m_pages->count(); ++row) {
        QListWidgetItem* page = m_pages->item(row);
        page->setHidden(!textOf(page->data(fileRole).toString()).contains(m_search->text(), Qt::CaseInsensitive));
        if (!first && !page->isHidden() && page->flags() != Qt::NoItemFlags)
            first = row;
    }
    if (first && (m_pages->currentItem() == nullptr || m_pages->currentItem()->isHidden()))
        m_pages->setCurrentRow(*first);
    m_text->moveCursor(QTextCursor::Start);
    m_text->find(m_search->text());
}

/// After the last on a page, it goes on to the next page that has any.
void ManualWindow::findNext() {
    if (m_search->text().isEmpty() || m_text->find(m_search->text()))
        return;
    for (int step = 1; step < m_pages->count(); ++step) {
        const int row = (m_pages->currentRow() + step) % m_pages->count();
        if (!m_pages->item(row)->isHidden())
            return m_pages->setCurrentRow(row);
    }
    showChosenPage();
}

} // namespace kp::ui

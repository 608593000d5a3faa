#include "ui/kit/widgets/markdown_view.h"

#include "ui/kit/theme/theme.h"

#include <QAbstractTextDocumentLayout>
#include <QDesktopServices>
#include <QDir>
#include <QRegularExpression>
#include <QScrollBar>
#include <QTextBlock>
#include <QTextList>
#include <QTextTable>

namespace kp::ui {

namespace {

constexpr int widestPicture = 720;

void styleFragments(const QTextBlock& block, bool isCode) {
    std::vector<std::pair<QTextCursor, QTextCharFormat>> changes;
    for (auto part = block.begin(); !part.atEnd(); ++part) {
        const QTextFragment fragment = part.fragment();
        QTextCharFormat format = fragment.charFormat();
        if (const int level = block.blockFormat().headingLevel(); level > 0) {
            format.clearProperty(QTextFormat::FontSizeAdjustment);
            format.setFont(fontFor(level == 1 ? TextRole::Title : TextRole::Heading));
        } else if (isCode || format.fontFixedPitch()) {
            format.setFont(fontFor(TextRole::SmallCode));
            format.setForeground(isCode ? theme().text : theme().syntax.type);
        }
        if (format.isAnchor())
            format.setForeground(theme().accent);
        QTextCursor cursor(block);
        cursor.setPosition(fragment.position());
        cursor.setPosition(fragment.position() + fragment.length(), QTextCursor::KeepAnchor);
        changes.emplace_back(cursor, format);
    }
    for (auto& [cursor, format] : changes)
        cursor.setCharFormat(format);
}

bool isCodeBlock(const QTextBlock& block) {
    return block.isValid() && block.blockFormat().hasProperty(QTextFormat::BlockCodeLanguage);
}

void styleBlock(const QTextBlock& block) {
    QTextCursor cursor(block);
    QTextBlockFormat format = block.blockFormat();
    const bool isCode = isCodeBlock(block);
    const bool isInTable = cursor.currentTable() != nullptr;
    format.setTopMargin(format.headingLevel() > 1 ? space::large : 0);
    format.setBottomMargin(
        isInTable || (isCode && isCodeBlock(block.next()))
            ? 0
            : (block.textList() != nullptr && block.next().textList() != nullptr ? space::tiny : space::medium));
    if (!block.text().contains(QChar::ObjectReplacementCharacter))
        format.setLineHeight(isCode || isInTable ? 0 : 3, QTextBlockFormat::LineDistanceHeight);
    format.setNonBreakableLines(false);
    if (isCode) {
        format.setBackground(theme().hover());
        format.setTextIndent(space::small);
    }
    cursor.setBlockFormat(format);
    styleFragments(block, isCode);
}

void styleTable(QTextTable& table) {
    QTextTableFormat format = table.format();
    format.setBorderCollapse(true);
    format.setBorder(0);
    format.setCellSpacing(0);
    format.setCellPadding(space::tiny + 2);
    format.setBottomMargin(space::medium);
    table.setFormat(format);
    for (int index = 0; index < table.rows() * table.columns(); ++index) {
        QTextTableCell cell = table.cellAt(index / table.columns(), index % table.columns());
        QTextTableCellFormat ruled = cell.format().toTableCellFormat();
        ruled.setBottomBorder(1);
        ruled.setBottomBorderStyle(QTextFrameFormat::BorderStyle_Solid);
        ruled.setBottomBorderBrush(theme().faintStroke);
        cell.setFormat(ruled);
    }
}

} // namespace

MarkdownView::MarkdownView(const QString& name) {
    setAccessibleName(name);
    setFrameShape(QFrame::NoFrame);
    setOpenLinks(false);
    document()->setDocumentMargin(space::large);
    document()->setIndentWidth(space::huge);
    connect(this, &QTextBrowser::anchorClicked, this, [this](const QUrl& link) {
        if (link.scheme() == "https" || link.scheme() == "http")
            QDesktopServices::openUrl(link);
        else if (link.isRelative())
            Q_EMIT linkFollowed(link);
    });
    followTheme(this, [this] {
        const int position = verticalScrollBar()->value();
        render();
        verticalScrollBar()->setValue(position);
    });
}

void MarkdownView::present(const QString& markdown, const QString& folder) {
    m_markdown = markdown;
    m_folder = folder;
    render();
    moveCursor(QTextCursor::Start);
}

void MarkdownView::render() {
    document()->setDefaultFont(fontFor(TextRole::Body));
    // Qt garbles a table that follows code at once.
    const QString markdown = QString(m_markdown).replace("```\n\n|", "```\n\n\u200B\n\n|");
    document()->setMarkdown(markdown, QTextDocument::MarkdownFeatures(QTextDocument::MarkdownDialectGitHub) |
                                          QTextDocument::MarkdownNoHTML);
    QTextCursor whole(document());
    whole.beginEditBlock();
    for (QTextBlock block = document()->begin(); block.isValid(); block = block.next())
        styleBlock(block);
    for (QTextFrame* frame : document()->rootFrame()->childFrames()) {
        if (auto* table = qobject_cast<QTextTable*>(frame))
            styleTable(*table);
    }
    whole.endEditBlock();
}

void MarkdownView::scrollToHeading(const QString& slug) {
    static const QRegularExpression punctuation(R"([^\w\- ])");
    for (QTextBlock block = document()->begin(); block.isValid(); block = block.next()) {
        if (block.blockFormat().headingLevel() > 0 &&
            block.text().toLower().remove(punctuation).replace(' ', '-') == slug) {
            setTextCursor(QTextCursor(block));
            verticalScrollBar()->setValue(qRound(document()->documentLayout()->blockBoundingRect(block).top()) -
                                          space::small);
        }
    }
}

QVariant MarkdownView::loadResource(int type, const QUrl& name) {
    const QString path = QDir::cleanPath(name.path());
    const bool isOwn = type == QTextDocument::ImageResource && name.isRelative() && QDir::isRelativePath(path) &&
                       !path.startsWith("..");
    QImage picture = isOwn ? QImage(m_folder + '/' + path) : QImage();
    if (picture.isNull()) { // With no answer at all, Qt would try the name by itself.
        picture = QImage(1, 1, QImage::Format_ARGB32);
        picture.fill(Qt::transparent);
    }
    const int room = std::clamp(viewport()->width() - 3 * space::large, 200, widestPicture);
    if (picture.width() > room) {
        picture = picture.scaledToWidth(qRound(room * devicePixelRatio()), Qt::SmoothTransformation);
        picture.setDevicePixelRatio(devicePixelRatio());
    }
    return picture;
}

} // namespace kp::ui

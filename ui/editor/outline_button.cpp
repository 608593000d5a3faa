#include "ui/editor/outline_button.h"

#include "ui/editor/editor_pane.h"
#include "ui/editor/name_index.h"
#include "ui/kit/code/source_editor.h"
#include "ui/kit/picker/picker.h"
#include "ui/kit/picker/row_search.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/theme/flat_style.h"
#include "ui/kit/theme/icons.h"
#include "ui/model/workspace/document.h"

#include <QPainter>

namespace kp::ui {
namespace {

constexpr int badgeSize = 16;
constexpr int widest = 260;

QString parameterText(const language::Name& name) {
    const std::size_t start = name.signature.find(name.text + '(');
    const bool hasParameters = start != npos && (name.isFunction() || name.kind == language::NameKind::Macro);
    return hasParameters ? toQt(name.signature.substr(start + name.text.size())) : QString();
}

/// A prototype is left out where its function has a body.
std::set<std::string_view> definedIn(const language::KnownFiles& files) {
    std::set<std::string_view> defined;
    for (const auto& file : files) {
        for (const language::Name& name : file->names) {
            if (name.lastLine > 0)
                defined.insert(name.text);
        }
    }
    return defined;
}

} // namespace

OutlineButton::OutlineButton(EditorPane& pane, NameIndex& index)
    : m_pane(pane), m_index(index),
      m_picker(new Picker(
          tr("Outline list"), tr("Go to a kernel or a symbol"), tr("Enter goes there, and Alt+Left comes back"),
          [this](const QString& query) {
              return m_rows.empty() ? std::vector<ListRow>{{.text = tr("This file declares nothing")}}
                                    : rowsMatching(query, m_rows);
          },
          &pane)) {
    setAccessibleName(tr("Outline"));
    setToolTip(tr("Kernels and symbols (Ctrl+Shift+O)"));
    setFocusPolicy(Qt::TabFocus);
    setAttribute(Qt::WA_Hover);
    setSizePolicy(QSizePolicy::Maximum, QSizePolicy::Fixed);
    connect(this, &QAbstractButton::clicked, this, &OutlineButton::open);
    connect(&pane, &EditorPane::cursorMoved, this, &OutlineButton::followCursor);
    connect(&index, &NameIndex::changed, this, &OutlineButton::followCursor);
    setText(tr("Outline"));
}

std::vector<ListRow> OutlineButton::rows() const {
    const Document* document = m_pane.current();
    if (document == nullptr || document->isBinary())
        return {};
    const language::KnownFiles files = m_index.filesFor(*document);
    const auto own = m_index.namesOf(*document);
    const std::set<std::string_view> defined = definedIn(files);
    const std::initializer_list<std::pair<language::NameKind, QString>> sections{
        {language::NameKind::Kernel, tr("Kernels")},
        {language::NameKind::DeviceFunction, tr("Device functions")},
        {language::NameKind::OtherFunction, tr("Other functions")},
        {language::NameKind::Type, tr("Types")},
        {language::NameKind::Variable, tr("Variables")},
        {language::NameKind::Macro, tr("Macros")}};
    std::vector<ListRow> rows;
    for (const auto& [kind, title] : sections) {
        rows.push_back({.text = title, .isHeading = true});
        for (const auto& file : files) {
            const QString prefix = file == own ? QString() : pathText(fs::path(file->file).filename()) + ':';
            for (const language::Name& name : file->names) {
                if (name.kind != kind || (name.isFunction() && name.lastLine == 0 && defined.contains(name.text)))
                    continue;
                rows.push_back({.text = toQt(name.text),
                                .kind = kind,
                                .detail = parameterText(name),
                                .note = prefix + QString::number(name.line),
                                .act = [pane = &m_pane, path = name.file, line = name.line, text = name.text] {
                                    pane->jumpToName({path, line}, toQt(text));
                                }});
            }
        }
        if (rows.back().isHeading)
            rows.pop_back();
    }
    return rows;
}

void OutlineButton::open() {
    constexpr int width = 520;
    // It opens at once, so that no key meant for it reaches the editor, and is filled again after a recent edit.
    const auto fill = [this] {
        m_rows = rows();
        m_picker->refresh();
        const std::vector<ListRow>& shown = m_picker->list().rows();
        const auto current = std::find_if(shown.begin(), shown.end(), [this](const ListRow& row) {
            return m_current && row.text == toQt(m_current->text) && row.note == QString::number(m_current->line);
        });
        if (current != shown.end())
            m_picker->list().setCurrentRow(static_cast<int>(current - shown.begin()));
    };
    const int left = std::max(space::small, m_pane.width() - width - space::small);
    m_rows = rows();
    m_picker->open(m_pane, {left, tabHeight + 2, left + width, tabHeight + 2});
    m_index.whenCurrent([this, fill] {
        if (m_picker->isVisible())
            fill();
    });
}

QSize OutlineButton::sizeHint() const {
    const int text = QFontMetrics(fontFor(TextRole::Caption)).horizontalAdvance(this->text()) + 2;
    return {std::min(widest, minimumSizeHint().width() + text + space::tiny), space::huge};
}

QSize OutlineButton::minimumSizeHint() const {
    return {2 * badgeSize + space::large, space::huge};
}

void OutlineButton::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    drawBox(painter, rect(), underMouse() || isDown() ? theme().hover() : Qt::transparent,
            hasFocus() ? theme().accent : Qt::transparent, cornerRadius);
    const QRect badge(6, 0, badgeSize, height());
    const QRect arrow(width() - badgeSize - 2, 0, badgeSize - 2, height());
    if (m_current)
        drawKindBadge(painter, badge, m_current->kind);
    else
        themedIcon("code", Tone::Faint).paint(&painter, badge);
    themedIcon("down", Tone::Faint).paint(&painter, arrow);
    const QRect label(QPoint(badge.right() + 7, 0), arrow.bottomLeft());
    painter.setFont(fontFor(TextRole::Caption));
    painter.setPen(m_current ? theme().mutedText : theme().faintText);
    painter.drawText(label, Qt::AlignVCenter, painter.fontMetrics().elidedText(text(), Qt::ElideMiddle, label.width()));
}

void OutlineButton::followCursor() {
    const Document* document = m_pane.current();
    const auto names = document != nullptr ? m_index.namesOf(*document) : nullptr;
    const language::Name* function = names ? names->functionAt(document->editor()->cursorLine()) : nullptr;
    m_current = function != nullptr ? std::optional(*function) : std::nullopt;
    setText(function != nullptr ? toQt(function->text) : tr("Outline"));
    setHidden(document == nullptr || document->isBinary());
}

} // namespace kp::ui

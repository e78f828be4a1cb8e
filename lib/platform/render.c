/* A driver's answer as raw text, readable text or JSON. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include <json.h>

#include "base/format.h"
#include "platform/properties.h"
#include "platform/query.h"

typedef struct answer {
    FILE *stream;
    yk_style style;
    const yk_value_type *type;
    const unsigned char *bytes;
    size_t count; /* of items */
} answer;

bool yk_size_varies(const yk_value_type *type)
{
    return type->shape == YK_SHAPE_STRING || type->shape == YK_SHAPE_NUMBERS ||
           type->shape == YK_SHAPE_VERSIONED_NAMES || type->shape == YK_SHAPE_VERSION_LIST ||
           type->shape == YK_SHAPE_CHOICES;
}

static const char *by_style(const answer *self, const char *raw, const char *text, const char *json)
{
    const char *choices[YK_STYLE_COUNT] = {raw, text, json};
    return choices[self->style];
}

static void put(const answer *self, const char *raw, const char *text, const char *json)
{
    fputs(by_style(self, raw, text, json), self->stream);
}

static uint32_t word_at(const unsigned char *bytes)
{
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static uint64_t number_at(const answer *self, size_t index)
{
    const unsigned char *bytes = self->bytes + index * self->type->width;
    uint64_t number;
    if (self->type->width != sizeof number)
        return word_at(bytes);
    memcpy(&number, bytes, sizeof number);
    return number;
}

static bool print_string(const answer *self, const char *text)
{
    text += strspn(text, " \t");
    if (self->style != YK_STYLE_JSON)
        return fputs(text, self->stream) >= 0;
    char *mended = strdup(text);
    if (!mended)
        return false;
    yk_mend_utf8(mended);
    json_object *string = json_object_new_string(mended);
    free(mended);
    const char *quoted =
        string ? json_object_to_json_string_ext(string, JSON_C_TO_STRING_NOSLASHESCAPE) : NULL;
    if (quoted)
        fputs(quoted, self->stream);
    json_object_put(string);
    return quoted != NULL;
}

static void print_number(const answer *self)
{
    uint64_t number = number_at(self, 0);
    if (self->type->shape == YK_SHAPE_BYTES && self->style == YK_STYLE_TEXT)
        fputs(yk_bytes(number).text, self->stream);
    else if (self->type->shape == YK_SHAPE_HEX && self->style != YK_STYLE_JSON)
        fprintf(self->stream, "%#" PRIx64, number);
    else
        fprintf(self->stream, "%" PRIu64, number);
    if (self->type->suffix)
        put(self, "", self->type->suffix, "");
}

static void print_numbers(const answer *self)
{
    put(self, "", "", "[");
    for (size_t i = 0; i < self->count; i++)
        fprintf(self->stream, "%s%" PRIu64, i ? by_style(self, " ", ", ", ", ") : "", number_at(self, i));
    put(self, "", "", "]");
}

static void print_version(const answer *self, uint32_t version)
{
    if (self->style == YK_STYLE_RAW) {
        fprintf(self->stream, "%#" PRIx32, version);
        return;
    }
    if (self->style == YK_STYLE_JSON)
        fprintf(self->stream, "{\"raw\": %" PRIu32 ", \"version\": \"", version);
    fprintf(self->stream, "%" PRIu32 ".%" PRIu32 ".%" PRIu32, version >> 22, (version >> 12) & 0x3ff,
            version & 0xfff);
    put(self, "", "", "\"}");
}

/* Each item is a version and a name of up to 64 bytes. Where names may repeat, JSON lists the versions. */
static bool print_versioned_names(const answer *self)
{
    bool keyed = self->type->shape == YK_SHAPE_VERSIONED_NAMES, printed = true;
    put(self, "", "", keyed ? "{" : "[");
    for (size_t i = 0; i < self->count; i++) {
        const unsigned char *item = self->bytes + i * self->type->width;
        char name[65] = "";
        memcpy(name, item + sizeof(uint32_t), sizeof name - 1);
        if (i > 0)
            put(self, " ", ", ", ", ");
        if (keyed || self->style != YK_STYLE_JSON) {
            printed = print_string(self, name) && printed;
            put(self, ":", " ", ": ");
        }
        print_version(self, word_at(item));
    }
    put(self, "", "", keyed ? "}" : "]");
    return printed;
}

/* By its name, or else in hex. */
static void print_constant(const answer *self, uint64_t value, bool first)
{
    const yk_named_value *constant = self->type->constants;
    while (constant->word && constant->value != value)
        constant++;
    if (!first)
        put(self, " | ", ", ", ", ");
    put(self, "", "", "\"");
    if (!constant->word)
        fprintf(self->stream, "%#" PRIx64, value);
    else if (self->style == YK_STYLE_TEXT)
        fputs(constant->word, self->stream);
    else
        fprintf(self->stream, "%s%s%s", self->type->prefix, constant->word, self->type->suffix);
    put(self, "", "", "\"");
}

static void print_choices(const answer *self)
{
    put(self, "", "", "[");
    for (size_t i = 0; i < self->count; i++)
        print_constant(self, number_at(self, i), i == 0);
    put(self, "", "", "]");
}

static void print_flags(const answer *self)
{
    uint64_t flags = number_at(self, 0) & ~self->type->meaningless, left = flags;
    if (self->style == YK_STYLE_JSON)
        fprintf(self->stream, "{\"raw\": %" PRIu64 ", \"%s\": [", number_at(self, 0), self->type->json_key);
    for (const yk_named_value *flag = self->type->constants; flag->word; flag++) {
        if (left & flag->value)
            print_constant(self, flag->value, left == flags);
        left &= ~flag->value;
    }
    if (left)
        print_constant(self, left, left == flags);
    put(self, "", flags ? "" : "none", "]}");
}

static yk_name address_text(const answer *self)
{
    const unsigned char *b = self->bytes;
    yk_name text;
    if (self->type->shape == YK_SHAPE_UUID)
        return yk_uuid_text(b);
    if (self->type->shape == YK_SHAPE_LUID)
        snprintf(text.text, sizeof text.text, "%02x%02x-%02x%02x%02x%02x%02x%02x", b[0], b[1], b[2], b[3],
                 b[4], b[5], b[6], b[7]);
    else
        snprintf(text.text, sizeof text.text, "%s%04x:%02x:%02x.%x", by_style(self, "PCI-E, ", "", "PCI-E, "),
                 word_at(b), word_at(b + 4), word_at(b + 8), word_at(b + 12));
    return text;
}

bool yk_render(FILE *stream, yk_style style, const yk_value_type *type, const void *bytes, size_t size)
{
    const answer self = {stream, style, type, bytes, size / type->width};
    switch (type->shape) {
    case YK_SHAPE_STRING:
        return print_string(&self, bytes);
    case YK_SHAPE_BOOL:
        if (word_at(bytes))
            put(&self, "CL_TRUE", "yes", "true");
        else
            put(&self, "CL_FALSE", "no", "false");
        break;
    case YK_SHAPE_NUMBER:
    case YK_SHAPE_HEX:
    case YK_SHAPE_BYTES:
        print_number(&self);
        break;
    case YK_SHAPE_NUMBERS:
        print_numbers(&self);
        break;
    case YK_SHAPE_VERSION:
        print_version(&self, word_at(bytes));
        break;
    case YK_SHAPE_VERSIONED_NAMES:
    case YK_SHAPE_VERSION_LIST:
        return print_versioned_names(&self);
    case YK_SHAPE_CHOICE:
        print_constant(&self, number_at(&self, 0), true);
        break;
    case YK_SHAPE_CHOICES:
        print_choices(&self);
        break;
    case YK_SHAPE_FLAGS:
        print_flags(&self);
        break;
    case YK_SHAPE_UUID:
    case YK_SHAPE_LUID:
    case YK_SHAPE_PCI_ADDRESS:
        return print_string(&self, address_text(&self).text);
    }
    return true;
}

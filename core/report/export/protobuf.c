#include "report/export/protobuf.h"

#include <string.h>

enum { WIRE_VARINT = 0, WIRE_SIZED = 2 };
enum { GZIP_WINDOW = 16 + MAX_WBITS, MEMORY_LEVEL = 8 };

void lp_add_varint(lp_message *message, int64_t value) {
  uint64_t bits = (uint64_t)value;
  for (; bits >= 0x80; bits >>= 7) {
    message->bytes[message->size++] = (unsigned char)(bits | 0x80);
  }
  message->bytes[message->size++] = (unsigned char)bits;
}

static void add_key(lp_message *message, int field, int wire, int64_t value) {
  lp_add_varint(message, field << 3 | wire);
  lp_add_varint(message, value);
}

void lp_add_number(lp_message *message, int field, int64_t value) {
  add_key(message, field, WIRE_VARINT, value);
}

void lp_add_message(lp_message *message, int field, lp_message inner) {
  add_key(message, field, WIRE_SIZED, (int64_t)inner.size);
  memcpy(message->bytes + message->size, inner.bytes, inner.size);
  message->size += inner.size;
}

bool lp_protobuf_open(lp_protobuf *file, lp_sink *sink) {
  *file = (lp_protobuf){.sink = sink};
  return deflateInit2(&file->stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED,
                      GZIP_WINDOW, MEMORY_LEVEL, Z_DEFAULT_STRATEGY) == Z_OK;
}

/* Once it is set up, deflate cannot fail. */
static void pack(lp_protobuf *file, const void *bytes, size_t size, int flush) {
  unsigned char packed[4096];
  file->stream.next_in = bytes;
  file->stream.avail_in = (uInt)size;
  do {
    file->stream.next_out = packed;
    file->stream.avail_out = sizeof packed;
    deflate(&file->stream, flush);
    lp_put_bytes(file->sink, (const char *)packed,
                 sizeof packed - file->stream.avail_out);
  } while (file->stream.avail_out == 0);
}

void lp_protobuf_close(lp_protobuf *file) {
  pack(file, NULL, 0, Z_FINISH);
  deflateEnd(&file->stream);
}

static void pack_key(lp_protobuf *file, int field, int wire, int64_t value) {
  lp_message key = {(unsigned char[1 + LP_LONGEST_VARINT]){0}, 0};
  add_key(&key, field, wire, value);
  pack(file, key.bytes, key.size, Z_NO_FLUSH);
}

void lp_protobuf_number(lp_protobuf *file, int field, int64_t value) {
  pack_key(file, field, WIRE_VARINT, value);
}

void lp_protobuf_bytes(lp_protobuf *file, int field, const void *bytes,
                       size_t size) {
  pack_key(file, field, WIRE_SIZED, (int64_t)size);
  pack(file, bytes, size, Z_NO_FLUSH);
}

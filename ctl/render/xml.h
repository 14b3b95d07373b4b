/* SPDX-License-Identifier: GPL-2.0 */
/* Escaping for SVG, HTML and JUnit. */
#ifndef RENDER_XML_H
#define RENDER_XML_H

/* @raw made safe for an element or a quoted attribute, in HTML too. */
const char *xml_text(const char *raw);

#endif

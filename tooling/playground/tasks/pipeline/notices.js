/** Several ways to say each value of each field, so that no one search finds them all. */
export const FORMATS = {
  weightUnit: {
    kg: [
      "weights are in kilograms",
      "the third column is metric, so a litre of water reads 1.0",
      "each consignment is recorded in kilos",
    ],
    lb: [
      "weights are in pounds",
      "the third column is imperial, so a stone reads 14.0",
      "each consignment is recorded in lb",
    ],
  },
  charges: {
    net: [
      "charges exclude VAT",
      "tax is billed apart from the amount on each line",
      "the last column is the price before tax",
    ],
    gross: [
      "charges include VAT",
      "tax is part of the amount on each line",
      "the last column is all that you pay, with nothing to add",
    ],
  },
  dateOrder: {
    dmy: ["dates put the day first", "the third of May is written 03/05", "the second column follows British usage"],
    mdy: ["dates put the month first", "the third of May is written 05/03", "the second column follows American usage"],
  },
};

/** Notices that change nothing in the file. Each `#` becomes a number. */
export const NEWS = [
  "Our northern depot closes for # days while its roof is replaced. Collections go on as usual, but consignments are sorted at the coast and may arrive a day late. No charge is made for storage in that time.",
  "The fuel surcharge rises to # per cent. It is worked into the amount on each line, as before, and we will review it each quarter against the published price of diesel.",
  "A parcel whose weight is over # kilograms needs a yellow label on two sides. Drivers may decline one without it, and a second visit is billed as a new collection.",
  "Claims for damage must reach us within # days of the delivery date. Please keep the packaging, photograph it before opening, and quote the reference from the first column of the invoice.",
  "Our VAT registration has a new number following the merger of two subsidiaries. It appears on the covering letter. Bank details are as they were; we never announce a change of account by email.",
  "Invoices now go out on day # of the month instead of its last working day. The time allowed for payment still runs from the date of the covering letter, not from that of the shipment.",
  "Lithium batteries are carried only inside the equipment that they power, and at most # to a carton. Loose cells, and anything that has been recalled, need a separate agreement.",
  "We have added # electric vans to the city routes. They carry a little less, so a large collection may be split between two of them. It is still billed as one consignment on one line.",
  "The file server will be down for # hours next Sunday. Files that fall due then will be delivered on Monday under their usual names. There is no need to ask for them again.",
  "A pallet may be no taller than # boxes of the standard size, and nothing may overhang its edge. We measure at the hub, and return what does not fit at the sender's expense.",
  "Deliveries to the islands take up to # days longer in winter, when sailings are often cancelled. The date on the invoice is always that of collection, whenever the goods arrive.",
  "Proof of delivery is kept for # months and can be fetched from the portal without charge. After that a copy from the archive costs a handling fee, which is billed by letter.",
  "Customs now ask for a commodity code on every line of an export declaration. Consignments without one are held for # days and then sent back. Duty and import tax never appear in our file.",
  "Our scales were inspected this spring and # of them were replaced. No customer was overcharged. If you doubt a weight, ask within the month and we will send the scanner's record.",
  "Saturday collections end in towns with fewer than # regular senders. Lockers stay open all week, and a parcel left in one before noon on Saturday travels the same night.",
  "Standard cover for loss is limited to # times the carriage paid. More can be bought when booking; the premium is collected by our insurer and is on no invoice of ours.",
  "Drivers will wait # minutes at a loading bay before moving on. If your site needs a booking or a safety briefing, add it to the address notes so that the route can allow for it.",
  "We are trying reusable crates with # customers. A crate's own weight is taken off before billing, and an empty one travels back free with the next collection.",
];

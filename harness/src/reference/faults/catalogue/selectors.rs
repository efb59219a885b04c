//! Faults of selectors.

macro_rules! selectors {
    ([$next:ident $($later:ident)*] $($earlier:tt)*) => { $next! { [$($later)*] $($earlier)*
        UnknownMatches(SEL_001, SEL_013, SEL_019, SEL_020, SEL_021, SEL_022, SEL_023, misselection()) =
            "A message matches unless the selector is FALSE.";
        EmptySelectorIsRefused(SEL_002) = "An empty selector throws InvalidSelectorException.";
        TrailingTextIsIgnored(SEL_003) = "Whatever follows a valid selector is ignored.";
        KeywordsNeedCapitals(SEL_005) = "A keyword that is not in capitals is refused.";
        OnlySpacesSeparate(SEL_006) = "A tab, form feed or line end between tokens is refused.";
        DoubledQuoteStaysDoubled(SEL_007, SEL_018, SEL_022, misselection()) =
            "`''` in a string stands for two quotes.";
        LongLiteralsWrap(SEL_008, SEL_016, SEL_021, misselection()) =
            "An exact number is cut to 32 bits.";
        ExponentIsRefused(SEL_009) = "A number with an exponent is refused.";
        IdentifiersAreAscii(SEL_010) =
            "An identifier with a `$` or a letter beyond ASCII is refused.";
        TypeHeaderIsNull(SEL_011, SEL_013, SEL_025, misselection()) =
            "JMSType and JMSCorrelationID are always NULL to a selector.";
        DeliveryModeIsNumeric(SEL_012, SEL_011, misselection()) =
            "JMSDeliveryMode is 1 or 2 to a selector.";
        AbsentPropertyIsEmpty(SEL_013, SEL_019, SEL_022, SEL_023, SEL_025, misselection()) =
            "An absent property is the empty string to a selector.";
        StringsCompareAsNumbers(SEL_014, SEL_017, misselection()) =
            "A String property is parsed when it is compared with a number.";
        OrBindsTighter(SEL_015, SEL_020, misselection()) = "OR binds more tightly than AND.";
        DivisionIsFloating(SEL_016, misselection()) = "Dividing integers keeps the fraction.";
        UnlikeTypesAreUnequal(SEL_017, SEL_014, misselection()) =
            "`<>` is TRUE for values of unlike types.";
        StringsCompareByPrefix(SEL_018, SEL_007, misselection()) =
            "Two strings are equal if one begins with the other.";
        NullIsUnequal(SEL_019, SEL_013, misselection()) =
            "`<>` is TRUE if an operand is an absent property.";
        NotUnknownIsTrue(SEL_020, SEL_019, SEL_021, SEL_022, SEL_023, misselection()) =
            "NOT turns UNKNOWN into TRUE.";
        BetweenExcludesUpperBound(SEL_021, misselection()) = "BETWEEN leaves out its upper bound.";
        NotInMatchesNull(SEL_022, misselection()) = "NOT IN is TRUE for an absent property.";
        LikeMatchesPrefix(SEL_023, SEL_024, misselection()) =
            "LIKE need not match the end of the string.";
        EscapeIsIgnored(SEL_024, SEL_023, misselection()) =
            "The ESCAPE character of a LIKE is an ordinary one.";
        NullTestIsUnknown(SEL_025, SEL_013, misselection()) =
            "IS NULL and IS NOT NULL are UNKNOWN for an absent property.";
        BareBooleanIsFalse(SEL_026, SEL_020, misselection()) =
            "A boolean property on its own is FALSE.";
    }};
}
